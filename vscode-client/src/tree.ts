// The tree of projects, each with its pins and its tasks, and those with their sub-agents, pins, condensations and checkpoints.
import { Disposable, EventEmitter, ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState, window } from "vscode";
import type { Subject } from "./commands/target";
import { withoutLinks } from "./escape";
import * as format from "./format";
import type { Checkpoint, Condensation, Pin, ProjectPin, Status, TaskSummary } from "./protocol";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";
import { throttle } from "./throttle";

/** A node is also the target that its menu's commands receive. */
type Node = Subject & { item: TreeItem; children?: () => Promise<Node[]> };

/** How many of the projects that were last worked in start open. */
const openProjects = 3;

/** An imported log goes by its own date. */
const lastActive = (task: TaskSummary) => Date.parse(task.activeAt ?? task.updatedAt);

export function createTree(sidecar: Sidecar, tasks: Tasks): Disposable {
  const changes = new EventEmitter<undefined>();
  // Only the tasks that changed are asked about again, however many are expanded.
  const children = new Map<string, Promise<Node[]>>();
  const loadChildren = async (taskId: string) => {
    const status = await sidecar.request("context/status", { taskId });
    const { condensations } = await sidecar.request("task/outline", { taskId });
    const events = [
      ...format.withoutReplaced(condensations).map((condensation) => ({ at: condensation.createdAt, node: condensationNode(status, condensation) })),
      ...status.checkpoints.map((checkpoint) => ({ at: checkpoint.createdAt, node: checkpointNode(taskId, checkpoint) })),
    ].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
    return [...status.pins.map((pin) => pinNode(taskId, pin)), ...events.map((event) => event.node)];
  };

  const roots = (): Node[] => {
    const byParent = Map.groupBy(tasks.all.sort((a, b) => lastActive(b) - lastActive(a)), ({ parent = "" }) => (tasks.get(parent) ? parent : ""));
    const nodeOf = (task: TaskSummary, _: number, siblings: TaskSummary[]): Node => {
      const { taskId } = task;
      const childrenOfTask = async () => {
        if (!children.has(taskId)) children.set(taskId, loadChildren(taskId).catch(() => []));
        const nodes = [...(byParent.get(taskId) ?? []).map(nodeOf), ...((await children.get(taskId)) ?? [])];
        return nodes.length > 0 ? nodes : [{ taskId, item: treeItem("", { description: "No condensations, checkpoints or pins yet" }) }];
      };
      return { ...taskNode(task, tasks, siblings.some(({ agent }) => agent !== task.agent)), children: childrenOfTask };
    };
    const byProject = Map.groupBy(byParent.get("") ?? [], ({ project = "" }) => project);
    if (byProject.size === 1 && byProject.has("")) return (byParent.get("") ?? []).map(nodeOf);
    return [...byProject].map(([project, own], index) => {
      const taskId = own[0]?.taskId ?? "";
      const childrenOfProject = async () => {
        const { pins } = project ? await sidecar.request("project/pins", { taskId }).catch(() => ({ pins: [] })) : { pins: [] };
        return [...pins.map((pin) => projectPinNode(taskId, project, pin)), ...own.map(nodeOf)];
      };
      return { taskId, item: projectItem(project, own, index < openProjects), children: childrenOfProject };
    });
  };

  const view = window.createTreeView<Node>("condenser.tasks", {
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getTreeItem: (node) => node.item,
      getChildren(parent) {
        if (sidecar.state === "down") return [];
        return parent ? parent.children?.() : roots();
      },
    },
  });

  const render = throttle(500, () => {
    const all = tasks.all;
    const diskUse = all.length > 0 ? [`${format.count(all.length, "task")}, ${format.diskUse(all)} on disk`] : [];
    const message = tasks.isLoaded ? withoutLinks([...diskUse, ...tasks.problems].join("\n")) : "Loading tasks…";
    view.message = sidecar.state === "down" || !message ? undefined : message;
    changes.fire(undefined);
  });
  render();
  sidecar.onDidChangeState(render);
  tasks.onDidChange((taskId) => {
    if (taskId) children.delete(taskId);
    else children.clear();
    render();
  });
  // The command line may have changed a project's pins meanwhile.
  return Disposable.from(view, window.onDidChangeWindowState(render));
}

export function treeItem(label: string, rest: Partial<TreeItem>): TreeItem {
  return Object.assign(new TreeItem(label), rest);
}

function opens(command: string, target: Subject): TreeItem["command"] {
  return { title: "Open", command: `condenser.${command}`, arguments: [target] };
}

function projectItem(project: string, own: TaskSummary[], isOpen: boolean): TreeItem {
  return treeItem(project ? format.folderName(project) : "No project", {
    id: JSON.stringify({ project }),
    description: format.joined(format.count(own.length, "task"), [...new Set(own.flatMap((task) => task.agent ?? []))].join(", ")),
    tooltip: project || "The folder of these tasks is not known.",
    iconPath: new ThemeIcon(project ? "repo" : "inbox"),
    collapsibleState: isOpen ? TreeItemCollapsibleState.Expanded : TreeItemCollapsibleState.Collapsed,
    contextValue: project && "project",
  });
}

/** `taskId` is any task of the project's. */
function projectPinNode(taskId: string, project: string, { handle, note, redacted }: ProjectPin): Node {
  const item = treeItem(format.line(note), {
    id: JSON.stringify({ project, handle }),
    tooltip: `${note}\nPinned for every task of the project${redacted ? ", redacted" : ""}`,
    iconPath: new ThemeIcon("pinned"),
    contextValue: "projectPin",
    command: opens("showBriefing", { taskId }),
  });
  return { taskId, handle, item };
}

function taskNode(task: TaskSummary, tasks: Tasks, isAmongOtherAgents: boolean): Node {
  const { taskId } = task;
  const active = taskId === tasks.activeId;
  // A narrow sidebar cuts the description off, and still shows the icon.
  const icon = task.private ? "lock" : task.from ? "arrow-swap" : active ? "circle-filled" : task.parent ? "type-hierarchy-sub" : "comment-discussion";
  // The share comes first for the same reason, and so does an agent that its siblings don't share.
  const leadingAgent = isAmongOtherAgents && task.agent;
  const item = treeItem(format.joined(format.percent(task.tokens, task.window), leadingAgent, format.title(task, 48)), {
    id: JSON.stringify([taskId]),
    description: format.joined(!leadingAgent && format.agentOf(task), task.paused && "paused", ...format.standing(task)),
    tooltip: [
      format.title(task, 200),
      format.joined(format.agentOf(task), task.private && "private", task.from && `handed over from “${tasks.nameOf(task.from)}”`),
      format.joined(format.usage(task), task.model, `auto-condensing ${format.settingValue(task.autoCondenseContext)}`),
      format.joined(format.count(task.length, "message"), format.count(task.condensations, "condensation")),
      format.joined(active && "Active task", `${format.bytes(task.bytes)} on disk`, format.ago(task.activeAt ?? task.updatedAt)),
    ].join("\n"),
    iconPath: new ThemeIcon(icon, active ? new ThemeColor("charts.blue") : undefined),
    collapsibleState: TreeItemCollapsibleState.Collapsed,
    contextValue: ["task", task.paused && "paused", tasks.canUndo(taskId) && "undoable", task.project && (task.private ? "private" : "shared")].filter(Boolean).join("."),
    command: opens("openTask", { taskId }),
  });
  return { taskId, item };
}

function condensationNode({ taskId, condensation: inForce, canUndo }: Status, condensation: Condensation): Node {
  const { handle, method, undone } = condensation;
  const item = treeItem(format.headline(condensation), {
    id: JSON.stringify([taskId, "condensation", handle]),
    description: undone ? "undone" : format.joined(condensation.trigger, condensation.cost.calls > 0 && `cost ${format.dollars(condensation.cost.dollars)}`),
    tooltip: `${format.joined(format.methodNames[method], format.ago(condensation.createdAt))}\nCost: ${format.costOf(condensation)}`,
    iconPath: new ThemeIcon(undone ? "discard" : method === "truncation" ? "warning" : "fold"),
    contextValue: canUndo && handle === inForce?.handle ? "condensation.undoable" : "condensation",
    command: opens("openTask", { taskId, handle }),
  });
  return { taskId, handle, item };
}

function checkpointNode(taskId: string, { name, length, createdAt }: Checkpoint): Node {
  const item = treeItem(name, {
    id: JSON.stringify([taskId, "checkpoint", name]),
    description: format.count(length, "message"),
    tooltip: `Checkpoint, ${format.ago(createdAt)}`,
    iconPath: new ThemeIcon("bookmark"),
    contextValue: "checkpoint",
  });
  return { taskId, checkpoint: name, item };
}

function pinNode(taskId: string, { handle, preview, tokens, redacted }: Pin): Node {
  const item = treeItem(format.line(preview), {
    id: JSON.stringify([taskId, "pin", handle]),
    tooltip: `${preview}\nPinned, ${redacted ? "redacted, " : ""}${format.count(tokens, "token")}`,
    iconPath: new ThemeIcon("pinned"),
    contextValue: "pin",
    command: opens("openOriginal", { taskId, handle }),
  });
  return { taskId, handle, item };
}
