import { z } from 'zod';
import type { Folder, Link, Page, StoredFile } from './entities.ts';
import type { Problem, Result } from './problem.ts';
import {
  destinationSchema as destination,
  imageOptionsSchema,
  linkOptionsSchema,
  settingsSchema,
  TOKEN_STORAGES,
  type Connection,
  type Settings,
  type Watch,
} from './settings.ts';
import type { Counts, Group, Summary } from './summary.ts';
import { ACTIONS, FILTERS, type SkipReason, type Upload, type UploadDetails } from './upload.ts';

export interface AppState {
  settings: Settings;
  connections: Connection[];
  watches: Watch[];
  /** Things to tell the user once, such as a damaged store that was set aside. */
  notices: Problem[];
  hasKeychain: boolean;
  /** What the limit, the timetable and "pause all" come to right now. */
  pace: { limit: number | null; pausedBy: 'user' | 'timetable' | null };
}

export interface HostInfo {
  kind: 'desktop' | 'browser';
  platform: string;
  version: string;
  canStartAtLogin: boolean;
}

export interface LocalListing {
  path: string;
  parent: string | null;
  entries: { name: string; path: string; isFolder: boolean; size: number }[];
  truncated: boolean;
}

export interface SharedLink {
  fileId: string;
  name: string;
  mime: string;
  url: string;
  /** `null` for a public address, which neither expires nor can be revoked. */
  signed: Link | null;
}

export type PlannedUpload = { path: string; size: number } & (
  | { plan: 'send'; name: string; renamed: boolean }
  | { plan: 'skip'; reason: SkipReason; file?: StoredFile }
  | { plan: 'fail'; problem: Problem }
);

function command<Schema extends z.ZodType>(
  input: Schema,
): <Output = void>() => { input: Schema; output?: { value: Output } } {
  return () => ({ input });
}

const text = z.string().min(1);
const id = z.int().positive();
const nothing = z.object({});
const connection = z.object({ connectionId: text });
const file = connection.extend({ fileId: text });
const paging = { search: z.string().max(255).optional(), page: id.optional() };
const exclude = z.array(text).optional();
const drop = z.object({
  paths: z.array(text).min(1),
  destination,
  image: imageOptionsSchema.optional(),
  exclude,
  /** Stores a single file under this name. */
  name: text.optional(),
  /** The dropped folder that these paths lie in; their names get their path below it as a prefix. */
  under: text.optional(),
  /** Whether the folder was public when the user chose it. Left out, the server's next answer decides. */
  isPublic: z.boolean().optional(),
  /** The same for the bucket that the connection led to. */
  bucketId: text.optional(),
});
const view = z.object({
  filter: z.enum(FILTERS).optional(),
  search: z.string().max(255).optional(),
  batchId: id.optional(),
  groupId: id.optional(),
});

/** Answered by the queue, in the worker. */
export const QUEUE_COMMANDS = {
  /** Answers once the drop is saved. Folders are scanned afterwards. */
  'queue.add': command(drop)<{ batchId: number }>(),
  /** With `assumeFolder`, a missing folder is planned as an empty one. */
  'queue.plan': command(drop.extend({ assumeFolder: z.boolean().optional() }))<PlannedUpload[]>(),
  /** Adds up a drop's size for about a second; `complete` says whether that was enough. */
  'queue.measure': command(z.object({ paths: z.array(text) }))<{
    files: number;
    bytes: number;
    complete: boolean;
  }>(),
  'queue.summary': command(nothing)<Summary>(),
  /** Ids in the order added. `groupIds[i]` is the group of `ids[i]`, or 0. */
  'queue.list': command(view)<{ ids: number[]; groupIds: number[] }>(),
  'queue.get': command(z.object({ ids: z.array(id).max(1000) }))<Upload[]>(),
  'queue.groups': command(z.object({ ids: z.array(id).max(1000) }))<Group[]>(),
  'queue.details': command(z.object({ id }))<UploadDetails>(),
  /** Acts on `ids`, or else on all in the view; `states` narrows that. Rows that do not allow the action are left. */
  'queue.act': command(
    view.extend({ action: z.enum(ACTIONS), ids: z.array(id).optional(), states: z.array(text).optional() }),
  )<{ changed: number }>(),
  /** Ends every back-off and looks at every hold again. */
  'queue.wake': command(nothing)(),
  /** Accepts that a folder has turned public, and lets its uploads go on. */
  'queue.acceptPublic': command(z.object({ destination }))(),
  /** Deletes the file that a cancelled upload made all the same, or a reported second copy. */
  'queue.deleteUnwanted': command(z.object({ id }))(),
};

/** Answered by the server, through the worker. */
export const REMOTE_COMMANDS = {
  'folders.list': command(connection.extend(paging))<Page<Folder>>(),
  'folders.get': command(connection.extend({ name: text }))<Folder>(),
  /** New folders are private. */
  'folders.create': command(connection.extend({ name: text }))<Folder>(),
  'files.list': command(
    z.object({
      destination,
      ...paging,
      limit: z.int().min(1).max(100).optional(),
      sort: z.enum(['created', 'name', 'type', 'size']).optional(),
      dir: z.enum(['asc', 'desc']).optional(),
    }),
  )<Page<StoredFile>>(),
  'files.rename': command(file.extend({ name: text }))<StoredFile>(),
  'files.move': command(file.extend({ folder: destination.shape.folder }))<StoredFile>(),
  'files.delete': command(file)(),
  /** Into a local folder, under a name that is free there. */
  'files.download': command(file.extend({ directory: text }))<{ path: string }>(),
  'links.create': command(
    connection.extend({ fileIds: z.array(text).max(1000), options: linkOptionsSchema }),
  )<SharedLink[]>(),
  'links.list': command(file)<Link[]>(),
  'links.revoke': command(connection.extend({ linkId: id }))(),
};

/** Answered by the service, on the main thread. */
export const APP_COMMANDS = {
  'app.state': command(nothing)<AppState>(),
  'app.dismissNotices': command(nothing)(),
  'settings.update': command(settingsSchema.partial())<Settings>(),
  /** Checks the address and token, and saves them only if they work. With an id it replaces that connection's. */
  'connections.save': command(
    z.object({
      id: text.optional(),
      label: z.string().max(100).optional(),
      address: z.string().max(2000),
      token: z.string().max(2000),
      allowPlainHttp: z.boolean().optional(),
      tokenStorage: z.enum(TOKEN_STORAGES).optional(),
    }),
  )<Connection>(),
  'connections.useBuiltIn': command(nothing)<Connection>(),
  'connections.refresh': command(connection)<Connection>(),
  'connections.remove': command(connection)(),
  'watches.add': command(
    z.object({ path: text, destination, exclude, image: imageOptionsSchema.optional() }),
  )<Watch>(),
  'watches.remove': command(z.object({ id: text }))(),
  /** Keeps bytes that have no local path on disk. Gives the path to pass to `queue.add`: the top of `relativePath`. */
  'spool.write': command(
    z.object({ dropId: z.uuid(), relativePath: text, bytes: z.instanceof(Uint8Array) }),
  )<{ path: string }>(),
};

/** Answered by whatever hosts the window: Electron, or `s5w ui`. */
export const HOST_COMMANDS = {
  'host.info': command(nothing)<HostInfo>(),
  /** Desktop only: the system's dialog. Empty when dismissed. */
  'host.pick': command(z.object({ what: z.enum(['files', 'folders', 'one-folder']) }))<string[]>(),
  /** Browser only: a local folder, or the home folder, for the path browser. */
  'host.browse': command(z.object({ path: z.string().optional() }))<LocalListing>(),
  /** Desktop only: a browser writes to its own clipboard. */
  'host.copyText': command(z.object({ text: z.string() }))(),
  /** `null` when the user dismissed the dialog. */
  'host.saveDiagnostics': command(nothing)<{ path: string } | null>(),
};

export const COMMANDS = { ...QUEUE_COMMANDS, ...REMOTE_COMMANDS, ...APP_COMMANDS, ...HOST_COMMANDS };

export type CommandName = keyof typeof COMMANDS;
export type Input<Name extends CommandName> = z.infer<(typeof COMMANDS)[Name]['input']>;
export type Output<Name extends CommandName> = NonNullable<(typeof COMMANDS)[Name]['output']>['value'];

/** A handler reports a problem by throwing `ProblemError`. */
export type Handlers<Commands> = {
  [Name in keyof Commands & CommandName]: (input: Input<Name>) => Output<Name> | Promise<Output<Name>>;
};

export type Call = <Name extends CommandName>(
  name: Name,
  input: Input<Name>,
) => Promise<Result<Output<Name>>>;

export type QueueEvent =
  /** What changed since the last one, a few times a second at most. Rows that were only queued are not sent. */
  | { type: 'queue'; uploads: Upload[]; groups: Group[]; summary: Summary }
  | { type: 'batch-finished'; batchId: number; counts: Counts };

export type AppEvent =
  | QueueEvent
  | { type: 'state'; state: AppState }
  /** Links that the "copy the link when an upload ends" option made, for the clipboard. */
  | { type: 'links-ready'; text: string; count: number }
  /** From the desktop: a notification was clicked, a menu item chosen, or files came from the system. */
  | { type: 'show-upload'; id: number }
  | { type: 'menu'; item: 'add-files' | 'add-folder' | 'settings' | 'connections' | 'search' }
  | { type: 'open-paths'; paths: string[] };

/** What the window is given to talk through. */
export interface Bridge {
  call: Call;
  subscribe(listener: (event: AppEvent) => void): () => void;
}
