// What a recall tool gives the model.
import type { Found, Page } from "../../vscode-client/src/protocol.ts";

export interface Recalled {
  text: string;
  pictures: { mediaType: string; data: string }[];
}

export function recalled({ text, data }: { text: string; data: Found | Page }): Recalled {
  const pictures = "pictures" in data ? data.pictures : [];
  return { text, pictures: (pictures ?? []).map(({ mediaType = "", data = "" }) => ({ mediaType, data })) };
}

/** A tool's result as pi and OpenClaw take it. */
export function asPiResult({ text, pictures }: Recalled) {
  return { content: [{ type: "text", text }, ...pictures.map(({ mediaType, data }) => ({ type: "image", mimeType: mediaType, data }))], details: {} };
}
