// Runs the subjects in one real VS Code. SUBJECTS=page,connect runs only those; each stands on its own.
import { rmSync } from "node:fs";
import { after, before, describe } from "node:test";
import { evidence, finish, start } from "./session.mjs";

// The first needs a user who has seen nothing yet, and the last two close windows.
const all = ["welcome", "condensing", "summaries", "preview", "rewind", "page", "record", "projects", "recall", "settings", "store", "bill", "api", "truth", "connect", "windows", "sidecar"];
const chosen = process.env.SUBJECTS ? process.env.SUBJECTS.split(",") : all;
const unknown = chosen.filter((name) => !all.includes(name));
if (unknown.length > 0) throw new Error(`There is no subject ${unknown.join(" or ")}. Choose from ${all.join(", ")}.`);

const names = all.filter((name) => chosen.includes(name));
const subjects = await Promise.all(names.map((name) => import(`./subjects/${name}.mjs`)));

before(async () => {
  rmSync(evidence, { recursive: true, force: true });
  await start();
});
after(finish);
names.forEach((name, index) => describe(name, subjects[index].default));
