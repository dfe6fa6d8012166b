// OpenClaw resolves this module when it loads the plugin.
declare module "openclaw/plugin-sdk/core" {
  export function delegateCompactionToRuntime(params: import("./host").CompactParams): Promise<import("./host").CompactResult>;
}
