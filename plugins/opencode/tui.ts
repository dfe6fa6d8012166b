// Adds the meter and /condenser to opencode's terminal interface. A command of the server's would cost a model turn.
import { createElement, spread } from "@opentui/solid";
import { createEffect, createSignal } from "solid-js";
import { COMMAND } from "../client/plugin.ts";
import type { CommandEvent } from "./api.ts";
import { eventOf, noteIn } from "./channel.ts";
import type { Note } from "./channel.ts";

interface Tui {
  client: {
    tui: { publish(request: { body: CommandEvent }): Promise<unknown> };
    session: { create(request: object): Promise<{ data?: { id: string } }> };
  };
  event: { on(type: CommandEvent["type"], handler: (event: CommandEvent) => void): unknown };
  keymap: {
    registerLayer(layer: { commands: { name: string; namespace: "palette"; title: string; slashName: string; run(): void }[] }): unknown;
    intercept(name: "key", handler: (key: { event: { name: string }; consume(): void }) => void): () => void;
  };
  lifecycle: { onDispose(dispose: () => void): unknown };
  renderer: { height: number; currentFocusedEditor: { plainText: string; setText(text: string): void } | null };
  route: { current: { params?: { sessionID?: string } }; navigate(name: "session", params: { sessionID: string }): void };
  slots: { register(plugin: { slots: { app_bottom(): object } }): unknown };
  theme: { current: { text: unknown; textMuted: unknown } };
  ui: {
    dialog: { open: boolean; replace(render: () => object): void; setSize(size: "xlarge"): void; clear(): void };
    toast(toast: { title: string; message: string }): void;
  };
}

const TYPED_COMMAND = new RegExp(`^/${COMMAND.name}\\s(.*)`, "s");
/** opencode has no session until the first message, and these are for before it. */
const NEEDS_NO_MESSAGE = /^\s*(?:from|project)\b/;

function element(tag: "text" | "scrollbox", props: object): object {
  const made = createElement(tag);
  spread(made, props);
  return made;
}

function showAnswer({ ui, theme, renderer }: Tui, message: string): void {
  const lines = message.trim().split("\n").length;
  if (lines === 1) {
    ui.toast({ title: "Condenser", message });
    return;
  }
  ui.dialog.replace(() => element("scrollbox", {
    focused: true, maxHeight: Math.floor(renderer.height * 0.6), paddingLeft: 2, paddingRight: 2, marginBottom: 1,
    children: element("text", { content: message.trim(), fg: theme.current.text }),
  }));
  ui.dialog.setSize("xlarge");
}

async function startSession({ client, route }: Tui): Promise<string | undefined> {
  const sessionID = (await client.session.create({}).catch(() => undefined))?.data?.id;
  if (sessionID) route.navigate("session", { sessionID });
  return sessionID;
}

function start(api: Tui): void {
  const [meters, setMeters] = createSignal<Record<string, string>>({});
  const openSession = () => api.route.current.params?.sessionID;
  const send = (note: Note) => void api.client.tui.publish({ body: eventOf(note) }).catch(() => undefined);
  const run = async (line: string) => {
    api.ui.dialog.clear();
    const sessionID = openSession() ?? (NEEDS_NO_MESSAGE.test(line) ? await startSession(api) : undefined);
    if (sessionID) send({ kind: "command", sessionID, line });
    else showAnswer(api, "No session is open. Condenser starts with the first message.");
  };

  api.event.on("tui.command.execute", (event) => {
    const note = noteIn(event);
    if (note?.kind === "meter") setMeters({ ...meters(), [note.sessionID]: note.text });
    if (note?.kind === "answer" && note.sessionID === openSession()) showAnswer(api, note.text);
  });
  api.keymap.registerLayer({ commands: [{ name: COMMAND.name, namespace: "palette", title: COMMAND.description, slashName: COMMAND.name, run: () => void run("") }] });
  // opencode gives a plugin's command no arguments, and would send such a line to the model.
  api.lifecycle.onDispose(api.keymap.intercept("key", (key) => {
    const editor = api.renderer.currentFocusedEditor;
    const line = key.event.name === "return" && !api.ui.dialog.open ? TYPED_COMMAND.exec(editor?.plainText ?? "")?.[1] : undefined;
    if (line === undefined) return;
    key.consume();
    editor?.setText("");
    void run(line);
  }));
  api.slots.register({ slots: { app_bottom: () => {
    const meter = () => meters()[openSession() ?? ""] ?? "";
    createEffect(() => {
      const sessionID = openSession();
      if (sessionID) send({ kind: "open", sessionID });
    });
    return element("text", {
      marginLeft: 2,
      get content() { return `Condenser ${meter()}`; },
      get visible() { return meter() !== ""; },
      get fg() { return api.theme.current.textMuted; },
    });
  } } });
}

export default {
  id: "condenser",
  tui: (api: Tui): void => {
    if (!process.env.CONDENSER_RUN) start(api);
  },
};
