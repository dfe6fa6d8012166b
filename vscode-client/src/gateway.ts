// Every window asks for a gateway to each upstream in the settings. The sidecars settle which of them hosts it.
import { commands, Disposable, EventEmitter } from "vscode";
import { hostOf } from "./format";
import type { Gateway, GatewayHealth } from "./protocol";
import { configuration, saveSetting } from "./settings";
import { messageOf, notify, run } from "./show";
import type { Sidecar } from "./sidecar";

const pollEvery = 1000;
/** How long a gateway outlives its window, so that it is there all through a reload. */
const lingerSeconds = 60;

function firstUpstream(): string {
  return configuration().get<string | null>("gateway.upstream")?.trim() ?? "";
}

function furtherUpstreams(): string[] {
  const listed = configuration().get("gateway.upstreams");
  return Array.isArray(listed) ? listed.map((upstream) => String(upstream).trim()) : [];
}

export function upstreams(): string[] {
  return [...new Set([firstUpstream(), ...furtherUpstreams()])].filter(Boolean);
}

export function gatewayWindow(): number | undefined {
  return configuration().get<number | null>("gateway.window") ?? undefined;
}

export class Gateways {
  private readonly changes = new EventEmitter<void>();
  private applied: Promise<void> = Promise.resolve();
  private watchers = 0;
  private timer?: NodeJS.Timeout;

  /** Each upstream in the settings: its gateway, or why that is not running. */
  started = new Map<string, Gateway | string>();
  /** The gateways of all processes on the data folder, as of the last look. */
  health: GatewayHealth[] = [];
  readonly onDidChange = this.changes.event;

  constructor(private readonly sidecar: Sidecar) {
    sidecar.onDidChangeState(() => {
      if (sidecar.state === "running") void this.apply();
    });
  }

  /** Starts and stops gateways as the settings say. Calls take turns, so the newest settings win. */
  apply(): Promise<void> {
    this.applied = this.applied.then(() => this.reconcile()).catch((error: unknown) => this.sidecar.log.warn(messageOf(error)));
    return this.applied;
  }

  /** Rejects, and saves nothing, if the upstream can't have a gateway. */
  async add(upstream: string): Promise<Gateway> {
    const isFirst = [upstream, ""].includes(firstUpstream()) && !furtherUpstreams().includes(upstream);
    // No agent has a new upstream's URL yet, so it may move if its last port is taken.
    const anyPort = upstreams().includes(upstream) ? undefined : 0;
    const gateway = await this.start(upstream, isFirst, anyPort);
    if (isFirst) await saveSetting("gateway.upstream", upstream);
    else if (!upstreams().includes(upstream)) await saveSetting("gateway.upstreams", [...furtherUpstreams(), upstream]);
    await this.apply();
    return gateway;
  }

  async remove(leaving: string[]): Promise<void> {
    if (leaving.includes(firstUpstream())) await saveSetting("gateway.upstream", undefined);
    const staying = furtherUpstreams().filter((upstream) => !leaving.includes(upstream));
    await saveSetting("gateway.upstreams", staying.length > 0 ? staying : undefined);
    await this.apply();
  }

  /** Keeps `health` fresh until it is disposed. */
  watch(): Disposable {
    this.watchers++;
    this.timer ??= setInterval(() => void this.look(), pollEvery);
    void this.look();
    return new Disposable(() => {
      if (--this.watchers > 0) return;
      clearInterval(this.timer);
      this.timer = undefined;
    });
  }

  async look(): Promise<void> {
    if (this.sidecar.state !== "running") return;
    const { gateways } = await this.sidecar.request("gateway/list", {}).catch(() => ({ gateways: this.health }));
    if (JSON.stringify(gateways) === JSON.stringify(this.health)) return;
    this.health = gateways;
    this.changes.fire();
  }

  private start(upstream: string, isFirst: boolean, otherPort?: number): Promise<Gateway> {
    const port = isFirst ? configuration().get<number | null>("gateway.port") : undefined;
    return this.sidecar.request("gateway/start", { upstream, port: port ?? otherPort, window: gatewayWindow(), lingerSeconds });
  }

  private async reconcile(): Promise<void> {
    const wanted = upstreams();
    for (const [upstream, gateway] of this.started) {
      if (typeof gateway !== "string" && !wanted.includes(upstream)) await this.sidecar.request("gateway/stop", { upstream });
    }
    const started = new Map<string, Gateway | string>();
    for (const upstream of wanted) {
      const outcome = await this.start(upstream, upstream === firstUpstream()).catch(messageOf);
      const isNewFailure = typeof outcome === "string" && outcome !== this.started.get(upstream) && this.sidecar.state === "running";
      if (isNewFailure) notify("error", `The gateway to ${hostOf(upstream)} is not running: ${outcome}`, { "Open Settings": run("openSettings") });
      started.set(upstream, outcome);
    }
    this.started = started;
    void commands.executeCommand("setContext", "condenser.connected", wanted.length > 0);
    await this.look();
    this.changes.fire();
  }
}
