// Finds things on the task page in front.
import { code } from "./session.mjs";
import { until } from "./workbench.mjs";

export const row = (words) => code.taskPage.locator(".message").filter({ has: code.taskPage.locator("summary", { hasText: words }) });
export const pageButton = (name) => code.taskPage.getByRole("button", { name, exact: true });
export const hasFocus = (locator) => until("the focus", () => locator.evaluate((element) => element === document.activeElement));

export async function openPage() {
  await code.closeEditors();
  await code.command("Condenser: Open Task Page");
  await code.taskPage.locator(".message").first().waitFor({ state: "attached" });
}
