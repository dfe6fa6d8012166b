// OpenClaw resolves these modules when it loads the plugin.
declare module "openclaw/plugin-sdk/core" {
  export function delegateCompactionToRuntime(params: import("./host").CompactParams): Promise<import("./host").CompactResult>;
}

declare module "openclaw/plugin-sdk/session-transcript-runtime" {
  export function appendAssistantMirrorMessageByIdentity(
    params: import("./host").SessionRef & { text: string; config: import("./host").HostConfig },
  ): Promise<{ ok: boolean; reason?: string }>;
}
