// OpenClaw installs only a package whose entry is JavaScript, and compiles the TypeScript that it imports.
// `condenser enable` makes that package of this folder and ../client, with package.json and openclaw.plugin.json above the two.
export { default } from "./src/index.ts";
