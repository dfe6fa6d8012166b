import { setTimeout as delay } from "node:timers/promises";

/** Runs `work` at once, then at most once per pause, and always once more after the last call. `work` must not reject. */
export function throttle(pause: number, work: () => unknown): () => void {
  let wanted = false;
  let running = false;
  const drain = async () => {
    running = true;
    while (wanted) {
      wanted = false;
      await work();
      await delay(pause);
    }
    running = false;
  };
  return () => {
    wanted = true;
    if (!running) void drain();
  };
}
