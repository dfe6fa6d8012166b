// VS Code reads markup in many strings. Conversation text passes through here so that it stays text.

/** For notifications and input prompts, which turn [label](command:…) into a link. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** For quick picks and the status bar, which turn $(name) into an icon. Anywhere else, the backslash would show. */
export function withoutIcons(text: string): string {
  return text.replace(/\$\([a-z\d-]+(~[a-z]+)?\)/gi, "\\$&");
}

/** For Markdown tooltips. Escaping every punctuation mark also keeps bare URLs from becoming links. */
export function withoutMarkdown(text: string): string {
  return text.replace(/[!-/:-@[-`{-~]/g, "\\$&").replace(/\s+/g, " ");
}

/** A link to one of our commands, for a tooltip or a notification. VS Code decodes its argument twice. */
export function commandLink(label: string, command: string, argument: object): string {
  const encoded = encodeURIComponent(encodeURIComponent(JSON.stringify([argument])));
  return `[${label}](command:condenser.${command}?${encoded.replaceAll("(", "%28").replaceAll(")", "%29")})`;
}
