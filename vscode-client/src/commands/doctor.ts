import { withoutIcons } from "../escape";
import { dialog, pick, run } from "../show";
import type { Services } from "./target";

/** The gravest first. */
const icons = { error: "error", warning: "warning", info: "info", ok: "pass" };
const rank = (level: string) => Object.keys(icons).indexOf(level);

/** Lists what `condenser doctor` finds. */
export async function checkSetup({ sidecar }: Services): Promise<void> {
  const items = sidecar.request("doctor/run", {}).then(({ findings }) =>
    findings
      .toSorted((a, b) => rank(a.level) - rank(b.level))
      .map((finding) => ({
        finding,
        label: `$(${icons[finding.level]}) ${withoutIcons(finding.message)}`,
        description: finding.topic,
        detail: finding.remedy && withoutIcons(finding.remedy),
      })),
  );
  void run("refreshSetup")();
  const choice = await pick(items, { title: "Check Setup", placeHolder: "Choose a finding to read it whole", matchOnDetail: true });
  if (choice) await dialog("info", choice.finding.message, choice.finding.remedy ?? "");
}
