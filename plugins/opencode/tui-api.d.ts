// The modules that opencode's terminal interface gives its plugins, and the little of them that we use.

declare module "solid-js" {
  export function createSignal<Value>(value: Value): [get: () => Value, set: (value: Value) => void];
  export function createEffect(effect: () => void): void;
}

declare module "@opentui/solid" {
  export function createElement(tag: "text" | "scrollbox"): object;
  export function spread(element: object, props: object): void;
}
