// OpenClaw resolves these modules when it loads the plugin.
declare module "openclaw/plugin-sdk/core" {
  export function delegateCompactionToRuntime(params: import("./host.ts").CompactParams): Promise<import("./host.ts").CompactResult>;
}

declare module "openclaw/plugin-sdk/session-transcript-runtime" {
  export function appendAssistantMirrorMessageByIdentity(
    params: import("./host.ts").SessionRef & { text: string; config: import("./host.ts").HostConfig },
  ): Promise<{ ok: boolean; reason?: string }>;
}
