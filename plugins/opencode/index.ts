// opencode's hooks. None of them throws, as that would end the turn: where one fails, opencode carries on as it would alone.
import { tools } from "../client/tools.ts";
import type { Client, Hooks, Tool } from "./api.ts";
import { Condenser } from "./condenser.ts";
import { TASK_PREFIX } from "./follower.ts";

const AUTO_IS_OFF = "opencode's compaction.auto is false, so Condenser condenses only on /compact.";

function recallTools(condenser: Condenser): Record<string, Tool> {
  return Object.fromEntries(tools.map(({ name, description, inputSchema }): [string, Tool] => [name, {
    description,
    args: inputSchema.properties,
    async execute(input, { sessionID }) {
      const { text, pictures } = await condenser.plugin.callTool(TASK_PREFIX + sessionID, name, input);
      if (pictures.length === 0) return text;
      return { output: text, attachments: pictures.map(({ mediaType, data }) => ({ type: "file", mime: mediaType, url: `data:${mediaType};base64,${data}` })) };
    },
  }]));
}

function hooksOf(condenser: Condenser): Hooks {
  const safe = <Input, Output>(hook: (input: Input, output: Output) => unknown) => (input: Input, output: Output) => condenser.safely(() => hook(input, output));
  return {
    tool: recallTools(condenser),
    config: safe((config) => (condenser.config = config)),
    event: safe(({ event }) => { condenser.inBackground(condenser.handle(event)); }),
    dispose: safe(() => condenser.close()),
    // opencode takes every one of a tool's `args` to be required.
    "tool.definition": safe(({ toolID }, output) => {
      const tool = tools.find(({ name }) => name === toolID);
      if (tool) output.jsonSchema = tool.inputSchema;
    }),
    "chat.message": safe(({ sessionID }, { message, parts }) => condenser.sessionOf(sessionID)?.receive(message, parts)),
    "chat.params": safe(({ sessionID, agent, model, message }, output) => {
      const job = condenser.writer.jobs.get(sessionID);
      if (job) output.maxOutputTokens &&= Math.min(output.maxOutputTokens, job.maxTokens);
      const session = condenser.sessionOf(sessionID);
      if (agent === "compaction") session?.askForSummary();
      // A title or a summary is asked of another agent than the prompt's.
      if (!session || agent !== message.agent) return;
      session.follower.prompt = message;
      session.follower.useModel(model, condenser.config, output.maxOutputTokens);
      condenser.inBackground(session.follower.follow(true));
      if (condenser.config.compaction?.auto === false) condenser.plugin.tellOnce("off", AUTO_IS_OFF);
    }),
    "tool.execute.after": safe(({ sessionID }) => condenser.sessionOf(sessionID)?.afterTool()),
    // The writer needs neither opencode's own prompt nor the rule files, which are joined to ours.
    "experimental.chat.system.transform": safe(({ sessionID = "" }, { system }) => {
      const ours = condenser.writer.jobs.get(sessionID)?.system;
      if (ours) system.splice(0, system.length, ...system.map((text) => (text.endsWith(ours) ? ours : text)));
    }),
    "experimental.chat.messages.transform": safe((_, { messages }) => messages[0] && condenser.sessionOf(messages[0].info.sessionID)?.transform(messages)),
    "experimental.session.compacting": safe(async ({ sessionID }, output) => {
      output.prompt = (await condenser.sessionOf(sessionID)?.compact()) ?? output.prompt;
    }),
    "experimental.text.complete": safe(({ sessionID }, output) => {
      output.text = condenser.sessionOf(sessionID)?.textFor(output.text) ?? output.text;
    }),
  };
}

export default {
  id: "condenser",
  server: ({ client, directory }: { client: Client; directory: string }): Hooks => (process.env.CONDENSER_RUN ? {} : hooksOf(new Condenser(client, directory))),
};
