import assert from "node:assert/strict";
import { callGateway, code, connectBySetting, look, subject } from "../session.mjs";

async function createCheckpoint(name) {
  await code.command("Condenser: Create Checkpoint");
  await code.answer("Create Checkpoint", name);
  await code.saw(/Created the checkpoint/);
}

async function beginRewind(name) {
  await code.command("Condenser: Rewind to Checkpoint…");
  await code.option(name).waitFor();
  // A tree may take the focus like this when it is redrawn, and the list must stay.
  await code.sidebar.getByRole("tree", { name: "Tasks" }).focus();
  await code.pick(name);
  await code.dialog.waitFor();
}

export default () => {
  const step = subject("rewind");
  const request = "Rename the invoice fields.";
  let url;

  step("a rewind hands the agent exactly the messages up to the checkpoint, and can be undone", async () => {
    await code.probe("chat", "rewound", 100_000, 3, 50);
    await createCheckpoint("before the work");
    await code.probe("chat", "rewound", 100_000, 201, 50);
    await code.command("Condenser: Condense Context Now");
    await code.saw(/^notification: Context condensed/);
    const condensed = await code.probe("prepare", "rewound");
    await code.clear();

    await beginRewind("before the work");
    assert.doesNotMatch(await code.dialog.textContent(), /next request cancels/);
    await code.choose(code.dialog, "Rewind");
    await code.saw(/Rewound to “before the work”: 3 messages/);
    assert.deepEqual((await code.probe("prepare", "rewound")).map(({ content }) => content.match(/\d+/)[0]), ["1", "2", "3"]);
    await code.respond("Rewound to", "Undo Rewind");
    await code.saw(/Rewind undone: 201 messages/);
    assert.deepEqual(await code.probe("prepare", "rewound"), condensed);
  });

  step("a branch that an edit left behind can be returned to", async () => {
    await code.probe("chat", "rewound", 100_000, 5, 50);
    await code.command("Condenser: Return to a Branch…");
    await code.pick("Message number 6.");
    await code.choose(code.dialog, "Return");
    await code.saw(/Returned to m201: 201 messages/);
  });

  step("on a gateway task, the user hears beforehand, and when it happens, that the next request cancels a rewind", async () => {
    url = await connectBySetting();
    assert.ok(await callGateway(url, request, 1));
    await code.tooltip(request);
    await createCheckpoint("early");
    // Only a toast with a button shows more than its first line, and so the task's name.
    await code.respond(`Task: “${request}”`, "OK");
    assert.ok(await callGateway(url, request, 4));
    await beginRewind("early");
    assert.match(await code.dialog.textContent(), /its next request cancels this/);
    await look("rewind");
    await code.choose(code.dialog, "Rewind");
    await code.saw(/Rewound to “early”: 3 messages/);
    assert.ok(await callGateway(url, request, 5));
    await code.saw(/The rewind was cancelled.*Rename the invoice fields/);
  });

  step("the notice that the agent dropped messages by itself stays through its next turns", async () => {
    // Without an id, a shortened history is known by the last exchanges that the gateway saw.
    for (const turns of [6, 7]) assert.ok(await callGateway(url, request, turns));
    for (const turns of [8, 9]) assert.ok(await callGateway(url, request, turns, { dropped: 3 }));
    await code.respond("The agent compacted its history by itself", "Show");
    await code.taskPage.getByText("Dropped by the agent's own compaction").waitFor();
  });
};
