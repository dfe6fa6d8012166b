// The tree of tasks, each with its condensations, checkpoints and pins.
import { EventEmitter, ThemeColor, ThemeIcon, TreeItem, TreeItemCollapsibleState, window, type Disposable } from "vscode";
import type { Subject } from "./commands/target";
import { withoutLinks } from "./escape";
import * as format from "./format";
import type { Checkpoint, Condensation, Pin, Status, TaskSummary } from "./protocol";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";
import { throttle } from "./throttle";

/** A node is also the target that its menu's commands receive. */
type Node = Subject & { item: TreeItem };

export function createTree(sidecar: Sidecar, tasks: Tasks): Disposable {
  const changes = new EventEmitter<undefined>();
  // Only the tasks that changed are asked about again, however many are expanded.
  const children = new Map<string, Promise<Node[]>>();
  const loadChildren = async (taskId: string) => {
    const status = await sidecar.request("context/status", { taskId });
    const { condensations } = await sidecar.request("task/outline", { taskId });
    const events = [
      ...condensations.map((condensation) => ({ at: condensation.createdAt, node: condensationNode(status, condensation) })),
      ...status.checkpoints.map((checkpoint) => ({ at: checkpoint.createdAt, node: checkpointNode(taskId, checkpoint) })),
    ].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
    const nodes = [...status.pins.map((pin) => pinNode(taskId, pin)), ...events.map((event) => event.node)];
    return nodes.length > 0 ? nodes : [{ taskId, item: treeItem("", { description: "No condensations, checkpoints or pins yet" }) }];
  };

  const view = window.createTreeView<Node>("condenser.tasks", {
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getTreeItem: (node) => node.item,
      getChildren(parent) {
        if (sidecar.state === "down") return [];
        if (!parent) return tasks.all.map((task) => taskNode(task, task.taskId === tasks.activeId, tasks.canUndo(task.taskId)));
        if (!children.has(parent.taskId)) children.set(parent.taskId, loadChildren(parent.taskId).catch(() => []));
        return children.get(parent.taskId);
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
  return view;
}

export function treeItem(label: string, rest: Partial<TreeItem>): TreeItem {
  return Object.assign(new TreeItem(label), rest);
}

function opens(command: string, target: Subject): TreeItem["command"] {
  return { title: "Open", command: `condenser.${command}`, arguments: [target] };
}

function taskNode(task: TaskSummary, active: boolean, canUndo: boolean): Node {
  const { taskId } = task;
  // The share comes first, where a narrow sidebar still shows it.
  const item = treeItem(format.joined(format.percent(task.tokens, task.window), format.title(task, 48)), {
    id: JSON.stringify([taskId]),
    description: format.joined(task.paused && "paused", task.source),
    tooltip: [
      format.title(task, 200),
      format.joined(format.usage(task), task.model),
      format.joined(format.count(task.length, "message"), format.count(task.condensations, "condensation")),
      format.joined(active && "Active task", `${format.bytes(task.bytes)} on disk`, format.ago(task.updatedAt)),
    ].join("\n"),
    iconPath: active ? new ThemeIcon("circle-filled", new ThemeColor("charts.blue")) : new ThemeIcon("comment-discussion"),
    collapsibleState: TreeItemCollapsibleState.Collapsed,
    contextValue: ["task", task.paused && "paused", canUndo && "undoable"].filter(Boolean).join("."),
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
