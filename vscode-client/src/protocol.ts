// The sidecar's protocol, as docs/protocol.md describes it. Types only: the plugins share this file.

export type Format = "anthropic" | "openai-chat" | "responses" | "gemini" | "pi";

/** One message in the task's format. It is stored as it came. */
export type Message = object;

export interface SummarizerSettings {
  provider?: "auto" | "builtin" | "editor" | "openai" | "anthropic";
  baseUrl?: string;
  model?: string;
  apiKeyEnv?: string;
  prompt?: string;
  contextWindow?: number;
  /** Dollars per million tokens. */
  inputPrice?: number;
  outputPrice?: number;
  timeoutSeconds?: number;
  waitSeconds?: number;
}

export interface Settings {
  autoCondenseContext?: boolean;
  threshold?: number;
  /** Thresholds by model id. */
  modelThresholds?: Record<string, number>;
  thresholdTokens?: number | null;
  modelWindows?: Record<string, number>;
  economy?: boolean;
  cacheSeconds?: number | null;
  keepDays?: number | null;
  warningThreshold?: number;
  target?: number;
  preserveRecent?: number;
  compressTools?: boolean;
  notifyUser?: boolean;
  autoRecall?: boolean;
  projectMemory?: boolean;
  summarizer?: SummarizerSettings;
}

export interface SettingsLayer {
  /** The client's own name for it, such as "workspace". */
  source: string;
  settings: Settings;
}

export interface SettingValue {
  /** Dotted, as "summarizer.model". */
  name: string;
  value: unknown;
  /** "default", "defaults", "file", "option", "user", "workspace", "client", or a layer's source. */
  source: string;
  /** The source in words for the user. */
  from: string;
}

/** A setting that was passed over or, with no name, a whole source. */
export interface SettingMistake {
  source: string;
  name?: string;
  message: string;
}

export interface SettingsReport {
  values: SettingValue[];
  mistakes: SettingMistake[];
  /** config.json's path, whether or not it exists. */
  file: string;
  scopes: Scope[];
}

/** The flag for one kind of task. */
export interface Scope {
  /** Which, to follow "for". */
  tasks: string;
  /** Set for a workspace's. */
  folder?: string;
  isOn: boolean;
  from: string;
}

/** An editor's settings, for every process on the data folder. */
export interface Shared {
  /** With `hasSummarizer`, no other process can call its summarizer. */
  editor: { id: string; name: string; hasSummarizer?: boolean };
  user: Settings;
  /** Leaves the stored user settings as they are. */
  keepsUser?: boolean;
  /** It applies to the tasks that were begun in `folders`. */
  workspace: Settings;
  folders: string[];
}

export interface Model {
  id: string;
  contextWindow?: number;
  maxOutputTokens?: number;
  /** The window that an agent's log states. */
  loggedWindow?: number;
}

/** What the client offers for summaries. It is held in memory only. */
export interface SummaryAccess {
  /** The model behind summary/generate. */
  hostModel?: Model | null;
  /** The key for the summarizer's endpoint. */
  summarizerKey?: string;
}

export interface InitializationOptions extends SummaryAccess {
  settings?: Settings;
  /** Laid under config.json, where `settings` is laid over it. */
  defaults?: Settings;
}

/** For workspace/didChangeConfiguration. With `replace`, the settings that it leaves out are no longer set. */
export interface ConfigurationChange {
  settings: Settings | null;
  replace?: boolean;
}

export interface TaskRef {
  taskId: string;
}

export interface OpenParams extends TaskRef {
  format: Format;
  model: Model;
  system?: unknown;
  tools?: unknown;
  title?: string;
  /** Who feeds the task, for display. */
  source?: string;
  /** The folder that the agent works in, the agent's name, and the task whose sub-agent this is. The first of each that is given stays. */
  project?: string;
  agent?: string;
  parent?: string;
  /** The agent has condenser_search and condenser_read. It is also detected in `tools`. */
  recall?: boolean;
  /** An earlier task to carry on, or "last" for the project's latest. It counts the first time that it is given. */
  from?: string;
}

/** What summary calls used. `dollars` is null when a price is unknown. */
export interface Spend {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  dollars: number | null;
}

export interface Cost extends Spend {
  cacheRebuildDollars: number | null;
  savingPerTurnDollars: number | null;
}

export type Trigger = "auto" | "manual" | "overflow";
export type Method = "model" | "builtin" | "edited" | "truncation" | "agent" | "handover";

export interface Condensation extends TaskRef {
  /** False when there was nothing to gain; then only the token counts and `reason` mean anything. */
  changed: boolean;
  /** Such as "c2". task/read gives the condensed message for it. */
  handle: string;
  trigger: Trigger;
  cause?: Cause;
  /** The cause in words, to follow "because". */
  why?: string;
  /** How many attachments it left out, where it did nothing else. */
  attachments?: number;
  method: Method;
  summarizer: string;
  /** A model's summary that replaced the one with which the builtin stood in. */
  late?: boolean;
  /** The messages that had to be cut before the model saw them, as "m47" or "m47–m50". */
  unseen?: string;
  /** The start of what the user asked it to keep above all. */
  focus?: string;
  /** Why the builtin stood in for a model, or why nothing changed. */
  reason?: string;
  tokensBefore: number;
  tokensAfter: number;
  /** It stands for the history's first `cut` messages, and was made when there were `length`. */
  cut: number;
  length: number;
  cost: Cost;
  /** What the cost is for, where no model wrote the summary. It follows "for". */
  paidFor?: string;
  /** Milliseconds from the summary's start, and those that a caller spent waiting. */
  duration: number;
  waited: number;
  undone: boolean;
  /** In an outline, the one that it was written in the place of after a drop, an erasure or a correction. */
  replaces?: string;
  createdAt: string;
}

export interface Checkpoint {
  name: string;
  length: number;
  /** The message that it follows, if there is one. */
  after?: string;
  createdAt: string;
}

/** The last rewind, while it can be undone or once the agent has cancelled it by sending the later messages again. */
export interface Rewound {
  /** Where the history ended before. task/rewind to it undoes the rewind. */
  handle: string;
  cancelled: boolean;
}

export interface Pin {
  pictures?: number;
  /** A message's handle, or such as "p1" for a note. */
  handle: string;
  preview: string;
  tokens: number;
  /** It is carried without what looks like a secret. */
  redacted?: boolean;
  /** The agent keeps its own context, with a cut copy of the message. It is sent only the rest. */
  repeated?: boolean;
}

export interface TaskSummary extends TaskRef {
  title: string;
  source: string;
  /** The folder in which the task was begun, that folder's repository or else itself, and the program that works on it, where they are known. */
  folder?: string;
  project?: string;
  agent?: string;
  /** The task whose sub-agent this is. */
  parent?: string;
  /** The last task that was handed over to it. */
  from?: string;
  /** The user keeps it out of its project's memory. */
  private?: boolean;
  /** The flag in force for it. */
  autoCondenseContext: boolean;
  /** When its last message was written. */
  activeAt?: string;
  format: Format;
  model: string;
  length: number;
  tokens: number;
  window: number;
  condensations: number;
  paused: boolean;
  /** The size of the task's file. */
  bytes: number;
  revision: number;
  updatedAt: string;
}

export type Cause =
  | "threshold" | "thresholdTokens" | "limit" | "agent" | "coldCache" | "saving" | "overflow" | "attachments" | "manual" | "lateSummary" | "outdated" | "withdrawn"
  | "idle" | "byAgent";

export interface Economy {
  enabled: boolean;
  cacheSeconds: number;
  cacheSource: "user" | "marks" | "usage" | "provider" | "default";
  /** What economy would have done while it was off. The saving is null where prices are unknown. */
  wouldHaveCondensed: number;
  wouldHaveSavedDollars: number | null;
}

export interface Status extends TaskSummary {
  windowSource: "user" | "learned" | "upstream" | "log" | "catalogue" | "kin" | "default";
  /** Nothing is cut to fit the window until the provider has refused a request. */
  windowGuessed: boolean;
  economy: Economy;
  share: number;
  /** In tokens: the warning, the condense, what it aims for, and the most that leaves room for a reply. */
  warnAt: number;
  condenseAt: number;
  target: number;
  limit: number;
  level: "ok" | "warning" | "full";
  /** The flag, and those of the other settings behind these figures that are not at their default. */
  settings: SettingValue[];
  /** Why `condenseAt` is under what the threshold asks for, as a sentence. */
  lowered?: string;
  /** `condenser run` has set the agent up. */
  launched?: boolean;
  /** An undo holds automatic condensing until the request would not fit. */
  held: boolean;
  summarizer: string;
  summarizing: boolean;
  summaryReady: boolean;
  /** The provider's own count that `tokens` is anchored on, and how much more it counts than we do. */
  reportedTokens: number | null;
  ratio: number;
  breakdown: Record<"system" | "tools" | "condensed" | "human" | "assistant" | "toolOutput" | "pictures" | "host", number>;
  /** How much smaller the condensations in force have made the context. */
  tokensSaved: number;
  net: Net;
  cost: Spend;
  /** The condensation in force. */
  condensation?: Condensation;
  /** There is one, and the context is expected to fit without it. */
  canUndo: boolean;
  /** The target in the settings, where that had to be lowered. */
  targetAsked?: number;
  rewind?: Rewound;
  checkpoints: Checkpoint[];
  pins: Pin[];
  /** What a full or read-only disk has refused, and what to do. The task carries on from memory. */
  unstored?: string;
  /** How often the agent compacted by itself, and the size at which it is expected to again. */
  agentCompactions?: number;
  agentLimit?: number;
  /** Set where a plugin follows the task inside its agent. */
  hosted?: Hosted;
  /** The size of the host's instructions, such as rule files. They are part of `breakdown.host`, and are never condensed. */
  instructions?: number;
}

export interface Context {
  messages: Message[];
  tokens: number;
  /** Set when this call made one. */
  condensation?: Condensation;
}

/** What has become of a message. */
export interface Marks {
  /** A condensation or the agent's own compaction stands for it. */
  folded?: boolean;
  /** The context has it shortened. */
  cut?: boolean;
  dropped?: boolean;
  /** The lines that are dropped from a message that is not dropped whole. */
  droppedLines?: string[];
  erased?: boolean;
}

/** A message or a line that the user has taken out of the context and out of recall. */
export interface Drop {
  handle: string;
  /** The handle of the message, the condensed message or the chapter. */
  from: string;
  /** Absent for a whole message. */
  line?: string;
}

export interface DropParams {
  taskId: string;
  /** With a `line` it may be left out, for the condensed message in force. */
  handle?: string;
  /** Words from the one line or sentence that is to go. */
  line?: string;
}

export interface Withdrawal {
  /** For the user: what was done, when it takes effect, and what is beyond reach. */
  message: string;
  /** Those that were made or taken back. */
  drops?: Drop[];
  /** The message and its copies, and what still holds a secret of it, each as "fix-login/m12". */
  erased?: string[];
  quotedIn?: string[];
  status: Status;
}

export interface OutlineEntry extends Marks {
  handle: string;
  author: "human" | "host" | "model" | "tool";
  preview: string;
  tokens: number;
  /** The context's size once this message had arrived. */
  contextTokens: number;
  pinned: boolean;
  /** It is no part of the current branch's past. */
  abandoned?: boolean;
  recalled?: Recalled;
  /** Set in a readable outline. A result has none: it is in the row of its call. */
  rows?: Row[];
}

export interface RowRef {
  handle: string;
  /** Tells a message's rows apart. */
  part: number;
  /** The message that answers its call. */
  result?: string;
}

/** One thing that was said or done, in short. */
export interface Row extends RowRef {
  kind: "human" | "model" | "thought" | "call" | "output" | "host";
  /** A call reads as "Ran", "go test ./...", "exit 1". Words have only a text. */
  verb?: string;
  text: string;
  outcome?: string;
  /** The folder of a file, or where a search looked. */
  place?: string;
  /** The text is a command, a path or a pattern. */
  code?: boolean;
  failed?: boolean;
  /** An edit's lines. */
  added?: number;
  removed?: number;
  pictures?: number;
}

/**
 * A piece of a document. Its text is never markup, and nothing in it is to be fetched. The text is, for an "address", where
 * a link pointed; for "numbers", the first number; for a "field", its name; for a "diff", the path; for a "picture", a data: URL;
 * and for a "fold", the label over what to show only on request. A "note" is Condenser's remark. "open", "started" and "done" are todos.
 */
export interface Node {
  kind:
    | "text" | "strong" | "emphasis" | "code" | "address" | "line" | "paragraph" | "heading" | "quote" | "rule" | "block" | "note"
    | "list" | "numbers" | "item" | "table" | "row" | "cell" | "fields" | "field" | "fold" | "picture"
    | "diff" | "added" | "removed" | "same" | "gap" | "open" | "started" | "done";
  text?: string;
  children?: Node[];
}

/** A part of a condensed message. */
export interface Section {
  title: string;
  /** What the model is told about it. */
  note?: string;
  lines: SectionLine[];
}

export interface SectionLine {
  kind: "chapter" | "now" | "pin" | "line" | "note";
  /** Its start on one line, and all of it. */
  text: string;
  nodes: Node[] | null;
  note?: string;
  /** The messages that it stands for, where it names any. */
  first?: string;
  last?: string;
  /** What task/drop takes for it. */
  source: string;
  /** The present text of a chapter that task/correct can replace. */
  editable?: string;
  corrected?: boolean;
}

/** Names a chapter by its first and last message. */
export interface CorrectParams {
  taskId: string;
  first: string;
  last: string;
  text: string;
  /** If it is given, it must be the chapter's text until now. */
  seen?: string;
}

/** What autoRecall added to a turn. */
export interface Recalled {
  tokens: number;
  passages: RecalledPassage[];
  /** Turns false at the next condensation. */
  inContext: boolean;
}

/** An excerpt as the model got it, and where it starts in its message. */
export interface RecalledPassage {
  handle: string;
  offset: number;
  excerpt: string;
}

export interface Outline {
  entries: OutlineEntry[];
  condensations: Condensation[];
  /** What came before the agent's own compaction, and is not in its history any more. */
  earlier?: OutlineEntry[];
  drops?: Drop[];
}

/** A run of messages that a rewind or an edit left behind. */
export interface Branch {
  /** Its last message, which names it. It holds `messages` of its own, from `first` on. */
  handle: string;
  first: string;
  messages: number;
  /** The message that it follows. A branch from the very start has none. */
  after?: string;
  /** The history's length after a return to it. */
  length: number;
  preview: string;
}

export interface SearchParams {
  taskId?: string;
  query: string;
  limit?: number;
  author?: OutlineEntry["author"];
  tool?: string;
  /** Such as "m3-m90". */
  range?: string;
  /** These widen the search, and are for the user alone. `project` is any folder in one. It and `allTasks` take the place of `taskId`. */
  abandoned?: boolean;
  project?: string;
  allTasks?: boolean;
}

export interface Found {
  hits: Hit[];
  /** Why a task could not be searched. */
  problems?: string[];
}

export interface ReadParams {
  /** A handle such as "fix-login/m12" names its own task. */
  taskId?: string;
  handle: string;
  offset?: number;
  limit?: number;
  /** Starts the page at the best match, unless there is an offset. */
  query?: string;
  /** Lets the handle be on any branch. It is for the user, and never for an agent. */
  abandoned?: boolean;
  /** Reads what the user has dropped too, and gives a message's marks. It is likewise only for them. */
  dropped?: boolean;
}

/** Positions count characters (code points) in the text that task/read gives. */
export interface Hit {
  taskId: string;
  handle: string;
  author: string;
  tool?: string;
  /** When the message was written. The next three are its task's. */
  date?: string;
  project?: string;
  agent?: string;
  title?: string;
  /** Marks a hit that an agent has from another task. It is redacted. */
  shared?: boolean;
  /** For a hit in a model's chapter, the range of messages that it tells of. */
  chapter?: string;
  /** Whole sentences or lines, from `offset` to `end`. */
  excerpt: string;
  offset: number;
  end: number;
  total: number;
  match: number;
  matchLength: number;
  /** The handles of messages that say nearly the same. One in another task names that, as in "fix-login/m12". */
  copies?: string[];
  abandoned?: boolean;
}

export interface Picture {
  mediaType?: string;
  /** Base64. It is absent if the message has only a `link`: a URL, or the id of a file at the provider. */
  data?: string;
  link?: string;
}

export interface Page extends Marks {
  /** Those of one message, on its first page. For an agent's call, each has `data` and a type that models take. */
  pictures?: Picture[];
  /** Set for a page that an agent has from another task. */
  date?: string;
  handle: string;
  text: string;
  /** Offsets count characters. `nextOffset` is absent on the last page. */
  offset: number;
  total: number;
  nextOffset?: number;
  abandoned?: boolean;
}

export interface Preview {
  changed: boolean;
  reason?: string;
  /** The context as text, now and as it would be. */
  before: string;
  after: string;
  /** The condensed message alone. */
  condensed: string;
  /** To apply it, pass these two to context/condense; the narrative may be edited. */
  narrative: string;
  covers: string;
  tokensBefore: number;
  tokensAfter: number;
}

/** An estimate of the gain against the agent's own compaction, with summaries and cache rebuilds paid for. */
export interface Net {
  verdict: "even" | "saving" | "loss" | "notPaidBack" | "unknown";
  /** A loss is negative. */
  dollars: number | null;
  inputTokens: number;
  /** The tasks that are not in `dollars`, and why. */
  leftOut: number;
  unknown?: string[];
  /** All of it in words, to follow "Net:". */
  text: string;
}

export interface Stats {
  tasks: number;
  bytes: number;
  condensations: number;
  byTrigger: Partial<Record<Trigger, number>>;
  byMethod: Partial<Record<Method, number>>;
  tokensBefore: number;
  tokensAfter: number;
  /** Milliseconds. */
  waited: number;
  cost: Spend;
  cacheRebuildDollars: number | null;
  net: Net;
  /** The net result before what summaries and cache rebuilds cost. */
  savedTokens: number;
  savedDollars: number | null;
  failures: number;
  overflows: number;
  overflowsRecovered: number;
  rereads: number;
  byCause: Partial<Record<Cause, number>>;
  undone: number;
  wouldHaveCondensed: number;
  wouldHaveSavedDollars: number | null;
}

export interface FoundLog {
  path: string;
  agent: string;
  title: string;
  bytes: number;
  modifiedAt: string;
}

/** The context written out for people. */
export interface Sent {
  text: string;
  tokens: number;
}

/** A message that is in the context, but not whole. */
export interface Cut {
  handle: string;
  characters: number;
  sentCharacters: number;
  sentTokens: number;
}

/** Who writes narratives and who pays: in a few words, and in sentences. */
export interface Writers {
  name: string;
  text: string;
  /** Why its last test failed, unless it has worked since. */
  failure?: string;
}

/** One line of `condenser doctor`. */
export interface Finding {
  level: "ok" | "info" | "warning" | "error";
  topic: string;
  message: string;
  remedy?: string;
}

/** An agent that `condenser run` knows. */
export interface KnownAgent {
  command: string;
  name: string;
  /** The command that installs it. */
  install: string;
  installed: boolean;
}

/** An agent that has a plugin. */
export interface PluginHost {
  command: string;
  name: string;
  installed: boolean;
  /** It has an editor extension, which the plugin covers too. */
  hasPanel: boolean;
}

/** What `condenser enable` says at its end. A finding's remedy is left for the user to do. */
export interface Enabled {
  findings: Finding[];
  notes: string[];
  /** Explains `projectMemory`, unless the agent has no use for it. */
  memoryOffer?: string;
}

export interface GatewayHealth {
  id: string;
  upstream: string;
  /** Set for the gateway of a `condenser run`. */
  agent?: string;
  /** The POSTs that were answered, those that belonged to a task, and the last such task. */
  requests: number;
  turns: number;
  taskId?: string;
  lastRequestAt?: string;
  /** What was wrong with the last request, and the remedy. */
  problem?: string;
  /** Since then, a request has gone 10 seconds without output from the provider. */
  silent?: boolean;
}

export interface Gateway {
  /** Names it in gateway/list. */
  id: string;
  url: string;
  /** False while another process serves the URL; this one takes over when that one ends. */
  hosting: boolean;
}

/** How a task stands whose agent keeps its own context, through a plugin. */
export interface Hosted {
  /** The agent's auto-compaction is off. */
  onlyByHand?: boolean;
  /** The status in one line. */
  meter: string;
  /** The agent should compact before its next request, or at once if it is idle. */
  due?: "next" | "now";
  addsOnly?: boolean;
  /** What to do in the place of context/undo. */
  undo: string;
}

/** What a plugin knows of a conversation whose history the agent keeps. */
export interface Conversation extends TaskRef {
  agent: string;
  project?: string;
  parent?: string;
  model?: Model;
  /** The path of the agent's log, which is read up to the record with the id `newest`. */
  log?: string;
  newest?: string;
  /** In the place of `log`, what the agent would export. With `isTail`, it has only the messages from some earlier reply on. */
  document?: object;
  isTail?: boolean;
  /** The size at which the agent compacts by itself. */
  compactsAt?: number;
  /** The agent's auto-compaction is off. */
  onlyByHand?: boolean;
  /** The agent's compaction can't be replaced. */
  addsOnly?: boolean;
  /** A request with this history is going up. */
  isAsking?: boolean;
  /** The agent has not taken the compaction that it was last given. */
  declined?: boolean;
}

export interface CompactParams extends Conversation {
  /** "due" if the plugin brought it about, and else who did. */
  by: "user" | "agent" | "due";
  focus?: string;
  /** Where the kept messages can't begin just anywhere: the ids of those with which they can. */
  starts?: string[];
}

/** With neither `summary` nor `skip`, the agent compacts as it would alone. */
export interface Compaction {
  summary?: string;
  /** The ids of the messages that are to follow the summary, in order. */
  keep?: string[];
  /** Their signed thinking would be refused. */
  dropThinking?: boolean;
  /** Why there is to be no compaction. */
  skip?: string;
}

/** Names a project by a folder in it, or by one of its tasks. */
export interface ProjectParams {
  project?: string;
  taskId?: string;
}

export interface ProjectPin {
  handle: string;
  note: string;
  /** The message or pin whose words it has, as "fix-login/m12". */
  from?: string;
  /** Whose words those are, if they are not the human's. */
  author?: "model";
  /** What looked like a secret was taken out of it. */
  redacted?: boolean;
}

export interface Project {
  root: string;
  pins: ProjectPin[];
  /** Exactly what a new task is told while `projectMemory` is on. */
  briefing: string;
  projectMemory: boolean;
}

/** Each request's params and result. */
export interface Requests {
  "task/open": [OpenParams, Status];
  "task/append": [TaskRef & { messages: Message[]; usage?: object; expectLength?: number }, Status];
  "task/sync": [TaskRef & { messages: Message[]; usage?: object }, Status];
  "task/history": [TaskRef, { messages: Message[] }];
  "task/checkpoint": [TaskRef & { checkpoint: string }, Status];
  "task/rewind": [TaskRef & { checkpoint?: string; length?: number; handle?: string }, Status];
  "task/branches": [TaskRef, { branches: Branch[] }];
  "task/list": [object, { tasks: TaskSummary[]; problems: string[] }];
  "task/delete": [TaskRef, null];
  "task/outline": [TaskRef & { branch?: string; readable?: boolean }, Outline];
  "task/row": [TaskRef & RowRef, { nodes: Node[] }];
  "task/sections": [TaskRef & { handle: string }, { sections: Section[] }];
  "task/correct": [CorrectParams, Withdrawal];
  "task/search": [SearchParams, Found];
  "task/read": [ReadParams, Page];
  /** Runs an agent's call of condenser_search or condenser_read. With a taskId, it reaches only that task and what its project shares. */
  "task/callTool": [Partial<TaskRef> & { name: string; arguments: object }, { text: string; data: Found | Page }];
  "task/pin": [TaskRef & { handle?: string; note?: string }, Status];
  "task/unpin": [TaskRef & { handle: string }, Status];
  "task/drop": [DropParams, Withdrawal];
  /** Takes a drop's handle, or a message's for all its drops. */
  "task/undrop": [TaskRef & { handle: string }, Withdrawal];
  "task/erase": [TaskRef & { handle: string }, Withdrawal];
  "task/export": [TaskRef & { as: "json" | "markdown" }, { text: string }];
  "task/import": [Partial<TaskRef> & { path: string }, Status & { warnings: string[] }];
  /** Keeps the task and its sub-agents' tasks out of their project's memory, or lets them in. */
  "task/setPrivate": [TaskRef & { private: boolean }, Status];
  "project/get": [ProjectParams, Project];
  "project/pins": [ProjectParams, { pins: ProjectPin[] }];
  /** With a handle, the note is the words of that message or pin of the task. */
  "project/pin": [ProjectParams & { note?: string; handle?: string }, Project];
  "project/unpin": [ProjectParams & { handle: string }, Project];
  /** `pending` is tokens that the caller will add to the context; they count towards the thresholds. `prompt` is the human's turn among them, for autoRecall. */
  "context/prepare": [TaskRef & { pending?: number; prompt?: string; messages?: Message[] }, Context];
  "context/condense": [TaskRef & { focus?: string; target?: number; narrative?: string; covers?: string; inRun?: boolean }, Condensation];
  "context/preview": [TaskRef & { focus?: string; target?: number; narrative?: string; covers?: string; inRun?: boolean }, Preview];
  /** With a handle, that one message's text. */
  "context/sent": [TaskRef & { as?: "text" | "json"; handle?: string }, Sent];
  "context/cuts": [TaskRef, { cuts: Cut[] }];
  "context/handoff": [TaskRef, { text: string }];
  /** Ends the task's summary job; a context/prepare that waits for it uses the builtin. */
  "context/cancel": [TaskRef, Status];
  "context/undo": [TaskRef, Status];
  "context/status": [TaskRef, Status];
  "context/overflow": [TaskRef & { error: string }, Context];
  /** Brings the task up to the agent's log, and creates it if need be. It is null while the log holds no message. */
  "plugin/follow": [Conversation, Status | null];
  "plugin/compact": [CompactParams, Compaction];
  /** What the model should get beside the human's new turn: a new task's briefing, pins that it lacks, and what autoRecall finds. */
  "plugin/prompt": [TaskRef & { prompt: string; project?: string; parent?: string }, { text: string; hosted?: Hosted }];
  /** Carries out what the user typed after /condenser. With `compact`, the agent should compact, with that focus. */
  "plugin/command": [TaskRef & { line: string; project?: string; agent?: string; model?: Model }, { text: string; compact?: string }];
  "store/stats": [Partial<TaskRef>, Stats];
  "store/prune": [{ olderThanDays: number; dryRun?: boolean; taskIds?: string[] }, { tasks: TaskSummary[] }];
  "logs/find": [object, { logs: FoundLog[] }];
  "summary/configure": [SummaryAccess, null];
  "summary/test": [object, { summarizer: string; text: string; cost: Spend }];
  "doctor/run": [object, { findings: Finding[] }];
  "agents/list": [object, { agents: KnownAgent[]; plugins: PluginHost[] }];
  /** Installs the plugin in the agent with that command, on the sidecar's data folder. */
  "agents/enable": [{ agent: string }, Enabled];
  "summary/writers": [object, Writers];
  /** Replaces all that the client has set. Later layers lie over earlier ones. */
  "settings/set": [{ layers: SettingsLayer[] }, SettingsReport];
  "settings/share": [Shared, SettingsReport];
  "settings/get": [Partial<TaskRef>, SettingsReport];
  /** The id is empty where no agent is known to run under that shell. */
  "task/inTerminal": [{ processId: number }, TaskRef];
  /** With `lingerSeconds`, a sidecar whose input closes without a shutdown serves on for that long, or until another takes over. */
  "gateway/start": [{ upstream: string; port?: number; window?: number; lingerSeconds?: number }, Gateway];
  /** With no upstream, stops all. */
  "gateway/stop": [{ upstream?: string }, null];
  "gateway/list": [object, { gateways: GatewayHealth[] }];
}

/** For workspace/executeCommand. The arguments are the task id and, for compress-now, a focus. */
export interface Commands {
  "compress-now": Condensation;
  "compress-status": Status;
  "compress-disable": Status;
  "compress-enable": Status;
}

/** `message` is a sentence for the user, `notify` is the notifyUser setting, `remote` marks another process's work. */
export interface Notice extends TaskRef {
  message: string;
  notify: boolean;
  remote?: boolean;
}

export interface Notifications {
  "context/didChange": Status;
  "context/didWithdraw": Notice;
  "context/didWarn": Notice & { tokens: number; window: number; autoCondenseContext: boolean; byAgent?: boolean };
  /** context/didCondense or a final context/didFail always follows. */
  "context/willCondense": Notice & { trigger: Trigger; tokensBefore: number; target: number };
  "context/didCondense": Notice & Condensation;
  /** With `final` false a summary failed and the builtin takes over. */
  "context/didFail": Notice & { final: boolean; cancelled?: boolean };
  "task/didDelete": TaskRef;
  "settings/didChange": SettingsReport;
  "gateway/didNotice": { message: string };
}

/** summary/generate, the one request that the sidecar sends. $/cancelRequest may follow it. */
export interface GenerateParams extends TaskRef {
  system: string;
  prompt: string;
  maxTokens: number;
  /** Asks the same, for less, of a model that still has the task's last request in its prompt cache. It goes after that request. */
  followUp?: string;
}

export interface GenerateResult {
  text: string;
  /** These two counts, or the provider's own usage object. */
  usage?: { inputTokens: number; outputTokens: number } | object;
}
