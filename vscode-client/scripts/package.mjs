// Builds a .vsix for one platform around a condenser binary. The defaults are for this machine.
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { bundle, root } from "./build.mjs";

const { values: options } = parseArgs({
  options: {
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    binary: { type: "string" },
    notices: { type: "string" },
    version: { type: "string" },
    out: { type: "string", default: join(root, "../dist/condenser.vsix") },
  },
});
const binaryName = options.target.startsWith("win32") ? "condenser.exe" : "condenser";
const binary = options.binary ?? join(root, "../bin", binaryName);
if (!existsSync(binary)) {
  console.error(`There is no binary at ${binary}. Run "make build", or name one with --binary.`);
  process.exit(1);
}

/** The licences of the npm packages that the extension ships. */
function bundledLicences() {
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  return Object.keys(packages).filter((folder) => folder && !packages[folder].dev).map((folder) => {
    /** @param {string} file */
    const read = (file) => readFileSync(join(root, folder, file), "utf8");
    const { name, version } = JSON.parse(read("package.json"));
    const licence = readdirSync(join(root, folder)).find((file) => /^licen[cs]e/i.test(file));
    if (!licence) throw new Error(`${name} has no licence file to pass on.`);
    return `${name} ${version}\n\n${read(licence)}`;
  });
}

// Each package is staged apart, so that several can be built at once.
const stage = mkdtempSync(join(tmpdir(), "condenser-vsix-"));
try {
  await bundle(join(stage, "out"));
  const notices = bundledLicences();
  if (options.notices) notices.unshift(readFileSync(options.notices, "utf8"));
  writeFileSync(join(stage, "THIRD-PARTY-NOTICES.txt"), notices.join(`\n${"-".repeat(80)}\n`));

  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const shipped = { ...manifest, version: options.version ?? manifest.version, scripts: undefined, devDependencies: undefined };
  writeFileSync(join(stage, "package.json"), JSON.stringify(shipped, null, 2));
  writeFileSync(join(stage, ".vscodeignore"), "");
  for (const path of ["media", "README.md"]) cpSync(join(root, path), join(stage, path), { recursive: true });
  cpSync(join(root, "../LICENSE"), join(stage, "LICENSE"));
  cpSync(binary, join(stage, "bin", binaryName), { dereference: true });
  chmodSync(join(stage, "bin", binaryName), 0o755);

  const packagePath = resolve(options.out);
  mkdirSync(dirname(packagePath), { recursive: true });
  await createVSIX({ cwd: stage, packagePath, target: options.target, dependencies: false, allowMissingRepository: true });
} finally {
  rmSync(stage, { recursive: true, force: true });
}
