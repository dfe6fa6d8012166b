// Reads pi's messages.
import type { Block, Message } from "./api.ts";

export const blocksOf = ({ content = [] }: Message): Block[] => (typeof content === "string" ? [{ type: "text", text: content }] : content);

export const textOf = (message: Message): string => blocksOf(message).map(({ text = "" }) => text).join("");
