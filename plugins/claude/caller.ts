// Claude Code counts a call as part of the hook whose code led to it. It stops that hook's clock meanwhile,
// and refuses the call once the user has pressed Esc there.

/** Makes a call as part of some other hook than the running one. */
export type Caller = <Result>(call: () => Promise<Result>) => Promise<Result>;

/** Returns the Caller for the running hook. */
export function callerOfThisHook(): Caller {
  const calls: (() => Promise<void>)[] = [];
  let wake: (() => void) | undefined;
  async function serve(): Promise<void> {
    for (;;) {
      await new Promise<void>((resolve) => (wake = resolve));
      for (const call of calls.splice(0)) void call();
    }
  }
  void serve();
  return (call) => new Promise((resolve, reject) => {
    calls.push(() => Promise.resolve().then(call).then(resolve, reject));
    wake?.();
  });
}
