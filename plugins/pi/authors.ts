// pi logs a message that an extension sent just as one that the human typed. So it is marked here, for the log's reader.
import type { Pi } from "./api.ts";
import { textOf } from "./messages.ts";

export function markExtensionsMessages(pi: Pi, isFollowed: () => boolean): void {
  /** The texts that extensions have sent, and that pi has yet to deliver. */
  const onTheirWay = new Set<string>();
  pi.on("input", ({ text, source }) => {
    if (source === "extension") onTheirWay.add(text);
    else onTheirWay.delete(text);
  });
  pi.on("message_end", ({ message }) => {
    const isExtensions = message.role === "user" && onTheirWay.delete(textOf(message));
    return isExtensions && isFollowed() ? { message: { ...message, sentBy: "extension" } } : undefined;
  });
}
