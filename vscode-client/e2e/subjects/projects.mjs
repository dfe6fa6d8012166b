// The tree's projects, with their pins, and searching one.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { code, host, look, subject } from "../session.mjs";
import { until } from "../workbench.mjs";

const item = (text) => code.sidebar.getByRole("tree", { name: "Tasks" }).getByRole("treeitem").filter({ hasText: text }).first();
const levelOf = (text) => item(text).getAttribute("aria-level");

function begin(taskId, folder, more) {
  const project = join(host.home, folder);
  mkdirSync(project, { recursive: true });
  const messages = [{ role: "user", content: `Weigh the flour, in ${taskId}.` }, { role: "assistant", content: "It weighs a kilo." }];
  return code.probe("sync", taskId, "openai-chat", 100_000, messages, { project, ...more });
}

async function pressOn(text, label) {
  await item(text).hover();
  await item(text).getByRole("button", { name: label }).click();
}

const shownText = async () => (await code.probe("editor")).text;

export default () => {
  const step = subject("projects", { projectMemory: true });

  step("tasks stand under their project with their agent, and a sub-agent under its parent", async () => {
    await begin("milling", "mill", { agent: "Codex" });
    await begin("kneading", "bakery", { agent: "Codex" });
    await begin("sifting", "bakery", { agent: "Codex", parent: "kneading" });
    await begin("baking", "bakery", { agent: "pi", from: "kneading" });
    await item(/pi · baking.*handed over/).waitFor();
    await item("Codex · kneading").locator(".monaco-tl-twistie").click();
    assert.deepEqual([await levelOf("bakery"), await levelOf("kneading"), await levelOf(/sifting.*sub-agent/)], ["1", "2", "3"]);
  });

  step("a project's pin shows in the tree and in what a new task is told, which leaves a private task out", async () => {
    await pressOn("bakery", "Pin to the Project…");
    await code.answer("Pin to the Project · bakery", "Weights are in grams.");
    await item("Weights are in grams.").click();
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: "project_memory" }).waitFor();
    assert.match(await shownText(), /Weights are in grams.*baking/s);

    await item("baking").click();
    await code.taskPage.locator("h1").getByText("baking").waitFor();
    await code.command("Condenser: Make Task Private");
    await item(/baking.*private/).locator(".codicon-lock").waitFor();
    await code.command("Condenser: Show What a New Task Is Told");
    await code.page.locator(".monaco-editor .view-lines").filter({ hasText: "kneading" }).waitFor();
    assert.doesNotMatch(await shownText(), /baking/);
    await code.clear();
    await look("projects", async () => {
      await code.parkMouse();
      await item(/baking.*private/).hover();
      await code.page.locator(".monaco-hover").getByText("handed over from").waitFor();
    });

    await pressOn("Weights are in grams.", "Unpin from the Project");
    await item("Weights are in grams.").waitFor({ state: "hidden" });
    await until("the open document to follow", async () => !(await shownText()).includes("in grams"));
  });

  step("a search widens from a task to its project, and says where each result is from", async () => {
    await pressOn("kneading", "Search History…");
    await code.quickInput.locator("input[type=text]").fill("flour");
    await code.option(/bakery · Codex · .*\d{4}/).waitFor();
    await code.quickInput.getByLabel("Search the whole project").click();
    await code.quickInput.getByText(/Search Project · bakery: \d+ result/).waitFor();
    await code.option(/bakery · .* · (baking|kneading|sifting)/).waitFor();
    assert.equal(await code.option("milling").count(), 0);
    await look("search-project");
    await code.page.keyboard.press("Escape");
  });
};
