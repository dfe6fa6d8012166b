// pi's events. pi loads this anew for each session: at its start, and after /new, /resume, /fork and /reload.
// pi lists an extension by the name of its file, or of its folder if that is index.ts.
import { COMMAND } from "../client/plugin.ts";
import { asPiResult } from "../client/recalled.ts";
import { tools } from "../client/tools.ts";
import type { Pi } from "./api.ts";
import { markExtensionsMessages } from "./authors.ts";
import { dropStaleThinking } from "./entry.ts";
import { Session, tell } from "./session.ts";

function addRecallTools(pi: Pi, session: Session): void {
  for (const { name, title, description, inputSchema } of tools) {
    const execute = async (_: string, input: object) => asPiResult(await session.callTool(name, input));
    pi.registerTool({ name, label: title, description, parameters: inputSchema, annotations: { readOnlyHint: true }, execute });
  }
}

export default function register(pi: Pi): void {
  if (process.env.CONDENSER_RUN) return;
  /** There is none under --no-session. */
  let session: Session | undefined;

  pi.on("session_start", (_, ctx) => {
    if (!ctx.sessionManager.getSessionFile()) return;
    session ??= new Session(pi, ctx);
    addRecallTools(pi, session);
    session.follow();
  });
  pi.on("session_shutdown", () => session?.end());
  pi.on("session_tree", () => session?.moved());
  pi.on("session_compact", () => session?.follow());
  pi.on("model_select", () => session?.follow());
  pi.on("agent_settled", () => session?.follow());
  pi.on("input", (event) => session?.input(event));
  pi.on("context", ({ messages }, ctx) => {
    dropStaleThinking(messages, ctx.sessionManager.getBranch());
    session?.asking();
  });
  pi.on("turn_end", (event) => session?.turnEnd(event));
  pi.on("session_before_compact", (event) => session?.beforeCompact(event));
  markExtensionsMessages(pi, () => session !== undefined);
  pi.registerCommand(COMMAND.name, {
    description: `${COMMAND.description} ${COMMAND.argumentHint}`,
    async handler(line, ctx) {
      if (session) await session.command(line);
      else tell(ctx, "This session keeps no log, so Condenser leaves it alone.", "info");
    },
  });
}
