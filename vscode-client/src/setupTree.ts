// The Setup view: the upstreams and their health, what is in force, and what `condenser doctor` finds.
import { commands, Disposable, EventEmitter, ThemeColor, ThemeIcon, window, type TreeItem } from "vscode";
import type { Gateways } from "./gateway";
import * as format from "./format";
import type { InForce } from "./inForce";
import type { Finding, GatewayHealth, Writers } from "./protocol";
import { messageOf } from "./show";
import type { Sidecar } from "./sidecar";
import { throttle } from "./throttle";
import { treeItem } from "./tree";

/** A node is also the argument that its menu's commands receive. */
interface Node {
  item: TreeItem;
  upstream?: string;
}

const icons = {
  ok: new ThemeIcon("pass", new ThemeColor("testing.iconPassed")),
  idle: new ThemeIcon("plug"),
  warning: new ThemeIcon("warning", new ThemeColor("list.warningForeground")),
  error: new ThemeIcon("error", new ThemeColor("list.errorForeground")),
};

function runs(command: string, ...args: unknown[]): TreeItem["command"] {
  return { title: "Open", command: `condenser.${command}`, arguments: args };
}

function condition(health: GatewayHealth | undefined): { word: string; icon: ThemeIcon; detail: string } {
  if (!health) return { word: "starting", icon: icons.idle, detail: "No process serves its URL yet." };
  if (health.silent) return { word: "no reply", icon: icons.warning, detail: "A request has had no reply for 10 seconds or more. The model may be slow, or the upstream may hang." };
  if (!health.lastRequestAt) return { word: "no request yet", icon: icons.idle, detail: "Ready, and waiting for an agent." };
  const detail = `${format.count(health.requests, "request")}, the last at ${new Date(health.lastRequestAt).toLocaleTimeString()}.`;
  return health.problem ? { word: "failing", icon: icons.warning, detail: `${health.problem}\n${detail}` } : { word: "working", icon: icons.ok, detail };
}

function upstreamNodes({ started, health }: Gateways): Node[] {
  const ours = new Set<string>();
  const configured = [...started].map(([upstream, gateway]): Node => {
    if (typeof gateway !== "string") ours.add(gateway.id);
    const { word, icon, detail } =
      typeof gateway === "string" ? { word: "not running", icon: icons.error, detail: gateway } : condition(health.find(({ id }) => id === gateway.id));
    return { upstream, item: treeItem(format.hostOf(upstream), { description: word, tooltip: detail, iconPath: icon, contextValue: "upstream" }) };
  });
  const others = health.filter(({ id }) => !ours.has(id)).map((gateway): Node => {
    const { word, icon, detail } = condition(gateway);
    const owner = gateway.agent ? `condenser run -- ${gateway.agent}` : "another Condenser process";
    const command = gateway.taskId ? runs("openTask", { taskId: gateway.taskId }) : undefined;
    return { item: treeItem(format.hostOf(gateway.upstream), { description: format.joined(word, gateway.agent), tooltip: `${detail}\nServed by ${owner}.`, iconPath: icon, command }) };
  });
  return [...configured, ...others];
}

function settingNodes(inForce: InForce, writers: Writers | undefined): Node[] {
  const flag = inForce.get("autoCondenseContext");
  const flagItem = (label: string, isOn: boolean, from: string, tooltip: string, description = from) =>
    treeItem(`${label}: ${format.settingValue(isOn)}`, {
      description,
      tooltip: `Auto-condensing is ${format.settingValue(isOn)} ${tooltip}, by ${from}.`,
      iconPath: new ThemeIcon("settings-gear"),
      contextValue: isOn ? "flag.on" : "flag.off",
      command: runs("showSettings", "window"),
    });
  const items = [
    flag && flagItem("Auto-condensing", flag.value === true, flag.from, "for tasks begun in this window"),
    // A workspace's setting holds for every agent in its folders.
    ...inForce.exceptions.map(({ tasks, isOn, from, folder }) =>
      flag?.source === "workspace" && !folder
        ? flagItem("Elsewhere", isOn, from, `for ${tasks} outside this workspace`, `for ${tasks}`)
        : flagItem(`For ${tasks}`, isOn, from, `for ${tasks}`),
    ),
    writers && treeItem("Summarizer", {
      description: format.joined(writers.failure && "failed its test", writers.name),
      tooltip: writers.failure ? `${writers.failure}\nWhile it fails, the builtin stands in. Click to choose and test again.` : writers.text,
      iconPath: writers.failure ? icons.warning : new ThemeIcon("sparkle"),
      command: runs("chooseSummarizer"),
    }),
    ...inForce.report.mistakes.map((mistake) =>
      treeItem(`Not applied: ${mistake.name ?? "a mistake"}`, {
        description: format.sourceName(mistake.source),
        tooltip: mistake.message,
        iconPath: icons.error,
        command: runs("revealSetting", mistake),
      }),
    ),
  ];
  return items.filter((item) => item !== undefined).map((item) => ({ item }));
}

/** The summarizer and mistakes in the settings have rows of their own. */
function needsRow({ level, topic }: Finding): boolean {
  return (level === "warning" || level === "error") && topic !== "settings" && topic !== "summarizer";
}

function findingNode({ level, message, remedy }: Finding): Node {
  const iconPath = level === "warning" ? icons.warning : icons.error;
  return { item: treeItem(format.line(message, 120), { tooltip: `${message}\n${remedy ?? ""}`, iconPath, command: runs("checkSetup") }) };
}

/** What went wrong lately may have been mended since, so all of it shares one quiet row. */
function findingNodes(findings: Finding[]): Node[] {
  const past = findings.filter(({ topic }) => topic === "seen lately");
  const present = findings.filter((finding) => !past.includes(finding)).map(findingNode);
  if (past.length === 0) return present;
  const item = treeItem("Seen lately", {
    description: format.count(past.length, "problem"),
    tooltip: past.map(({ message }) => message).join("\n"),
    iconPath: new ThemeIcon("history"),
    command: runs("checkSetup"),
  });
  return [...present, { item }];
}

export function createSetupTree(sidecar: Sidecar, gateways: Gateways, inForce: InForce): Disposable {
  const changes = new EventEmitter<undefined>();
  let writers: Writers | undefined;
  let findings: Finding[] = [];
  let problems = "";
  let watching: Disposable | undefined;

  const view = window.createTreeView<Node>("condenser.setup", {
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getTreeItem: (node) => node.item,
      getChildren: () => [...upstreamNodes(gateways), ...settingNodes(inForce, writers), ...findingNodes(findings)],
    },
  });
  const examine = throttle(1000, async () => {
    if (!view.visible || sidecar.state !== "running") return;
    try {
      writers = await sidecar.request("summary/writers", {});
      changes.fire(undefined);
      findings = (await sidecar.request("doctor/run", {})).findings.filter(needsRow);
    } catch (error) {
      sidecar.log.warn(`The set-up can't be checked: ${messageOf(error)}`);
    }
    changes.fire(undefined);
  });
  const follow = () => {
    watching?.dispose();
    watching = view.visible ? gateways.watch() : undefined;
    examine();
  };

  view.onDidChangeVisibility(follow);
  follow();
  gateways.onDidChange(() => {
    changes.fire(undefined);
    // The doctor names failing upstreams too, and must not go on doing so once they work.
    const now = gateways.health.map(({ problem, silent }) => silent ?? problem).filter(Boolean).join();
    if (now !== problems) examine();
    problems = now;
  });
  inForce.onDidChange(() => changes.fire(undefined));
  for (const event of [inForce.onDidChange, sidecar.onDidChangeState, sidecar.onDidChangeAccess, sidecar.event("gateway/didNotice"), sidecar.event("context/didFail")]) event(examine);
  const checks = commands.registerCommand("condenser.refreshSetup", examine);
  return Disposable.from(view, checks, new Disposable(() => void watching?.dispose()));
}
