// Implements api.ts for agent extensions.
import type { CondenserApi, CondenserExports, Task } from "./api";
import type { Status } from "./protocol";
import { workspaceFolders } from "./settings";
import type { Sidecar } from "./sidecar";
import type { Tasks } from "./tasks";

export function createExports(sidecar: Sidecar, tasks: Tasks): CondenserExports {
  const open = new Map<string, Task>();
  const api: CondenserApi = {
    version: 1,
    async openTask(params) {
      if (!open.has(params.taskId)) await sidecar.offerEditorModel();
      const status = await sidecar.request("task/open", { source: "extension", project: workspaceFolders()[0], ...params });
      const { taskId } = status;
      if (open.has(taskId)) tasks.follow(taskId);
      else tasks.activate(taskId);
      tasks.update(status);
      const task = open.get(taskId) ?? createTask(taskId, sidecar, tasks);
      open.set(taskId, task);
      return task;
    },
  };
  return {
    getAPI(version: number) {
      if (version !== api.version) throw new Error(`Condenser offers version ${api.version} of its API, not ${version}. Update the extension.`);
      return api;
    },
  };
}

function createTask(taskId: string, sidecar: Sidecar, tasks: Tasks): Task {
  let writes: Promise<unknown> = Promise.resolve();
  const write = (send: () => Promise<Status>) => {
    tasks.follow(taskId);
    const result = writes.then(send);
    writes = result.catch(() => undefined);
    return result;
  };
  // These wait for earlier writes but hold up no later ones, so a message can arrive during a summary.
  const afterWrites = <R>(send: () => Promise<R>) => writes.then(send);
  const status = () => sidecar.request("context/status", { taskId });

  return {
    taskId,
    // The length is asked for each time because the user may have rewound. It makes a retry after a crash safe.
    // The arrays are copied because the caller may reuse them before their turn comes.
    append: ([...messages], usage) => write(async () => sidecar.request("task/append", { taskId, messages, usage, expectLength: (await status()).length })),
    sync: ([...messages], usage) => write(() => sidecar.request("task/sync", { taskId, messages, usage })),
    checkpoint: (checkpoint) => write(() => sidecar.request("task/checkpoint", { taskId, checkpoint })),
    rewind: (to) => write(() => sidecar.request("task/rewind", typeof to === "number" ? { taskId, length: to } : { taskId, checkpoint: to })),
    prepare: (token) => afterWrites(() => sidecar.request("context/prepare", { taskId }, token)),
    reportOverflow: (error, token) => afterWrites(() => sidecar.request("context/overflow", { taskId, error }, token)),
    condense: (focus, token) => afterWrites(() => sidecar.request("context/condense", { taskId, focus }, token)),
    status: () => afterWrites(status),
    history: () => afterWrites(async () => (await sidecar.request("task/history", { taskId })).messages),
    onDidChange: sidecar.event("context/didChange", taskId),
    onDidWarn: sidecar.event("context/didWarn", taskId),
    onWillCondense: sidecar.event("context/willCondense", taskId),
    onDidCondense: sidecar.event("context/didCondense", taskId),
    onDidFail: sidecar.event("context/didFail", taskId),
  };
}
