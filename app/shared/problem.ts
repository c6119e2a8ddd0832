import { formatBytes } from './format.ts';
import { PROBLEMS_RU } from './problem-ru.ts';

/**
 * - `passing`: goes away by itself, so the queue tries again.
 * - `throttled`: the server asked for a pause.
 * - `needs-user`: the upload and its session are kept until someone mends the cause.
 * - `permanent`: trying the same thing again gives the same answer.
 */
export type ProblemKind = 'passing' | 'throttled' | 'needs-user' | 'permanent';

/** Each problem's kind and English sentence. `{{name}}` marks a parameter; those ending in `Bytes` are sizes. */
export const PROBLEMS = {
  offline: ['passing', 'The server at {{host}} cannot be reached.'],
  stalled: ['passing', 'The connection went silent.'],
  'server-error': ['passing', 'The server answered with error {{status}}.'],
  'not-s5w': [
    'passing',
    '{{host}} answers with a web page or a redirect, not as an S5W server. The network may need a sign-in.',
  ],
  'answer-lost': ['passing', 'The answer was lost, and the server may still be saving the file.'],
  'file-changing': ['passing', 'The file is being changed. It is sent once it is quiet.'],
  'session-lost': ['passing', 'The server no longer holds the part already sent, so the upload starts over.'],
  'sending-again': ['passing', 'The server did not get the file intact, so it is sent again.'],
  'smaller-requests': ['passing', 'A proxy refused a large request, so smaller ones are used.'],
  'listing-shifted': [
    'passing',
    'Files were deleted while the folder was being listed, so it is listed again.',
  ],
  'names-used-up': ['passing', 'Ten files there share this name, so it is sent again with a number.'],
  throttled: ['throttled', 'The server asked for a pause.'],

  'address-invalid': [
    'needs-user',
    'That is not a server address. It should look like https://files.example.com.',
  ],
  'plain-http': [
    'needs-user',
    '{{host}} is beyond the local network, and plain HTTP would expose the token and the files.',
  ],
  certificate: ['needs-user', 'The certificate of {{host}} is not trusted ({{reason}}).'],
  'proxy-refused': ['needs-user', 'The proxy refused the connection ({{reason}}).'],
  'connection-missing': ['needs-user', 'The connection that this upload belongs to is not set up.'],
  'token-missing': ['needs-user', 'The token is needed.'],
  'token-invalid': ['needs-user', 'The server does not accept the token.'],
  'token-expired': ['needs-user', 'The token has expired.'],
  'token-disabled': ['needs-user', 'The token is disabled.'],
  'token-read-only': ['needs-user', 'The token is read-only; uploads need one with full access.'],
  'keychain-locked': ['needs-user', 'The system keychain is locked. Unlock it, or enter the token again.'],
  'keychain-missing': ['needs-user', 'This system has no keychain to keep the token in.'],
  'bucket-changed': ['needs-user', 'The token now leads to another bucket, "{{bucket}}".'],
  'folder-missing': ['needs-user', 'The folder "{{folder}}" does not exist on the server.'],
  'folder-turned-public': [
    'needs-user',
    'The folder "{{folder}}" has turned public since these files were added.',
  ],
  quota: [
    'needs-user',
    'The bucket quota is full: the file needs {{neededBytes}} and {{freeBytes}} is free.',
  ],
  'server-disk-full': ['needs-user', "The server's disk is full."],
  'drive-missing': ['needs-user', 'The drive or folder {{path}} is not there.'],
  'local-disk-full': ['needs-user', 'The disk that holds the queue is full. Free some space on it.'],
  'state-unwritable': ['needs-user', 'The queue cannot be saved in {{path}} ({{reason}}).'],
  'state-newer': [
    'needs-user',
    '{{path}} was saved by a newer version of S5W Uploader. Update the app to open it.',
  ],
  'state-damaged': [
    'needs-user',
    'A damaged file was set aside as {{path}}. What could be read from it is kept.',
  ],
  'worker-crashed': ['needs-user', 'The upload engine keeps stopping. Restart the app; the queue is saved.'],
  'watch-limit': [
    'needs-user',
    'The system cannot watch any more folders, so {{path}} is checked once a minute. On Linux, raise fs.inotify.max_user_watches.',
  ],
  'listing-failed': [
    'needs-user',
    'The answer was lost and the folder cannot be listed, so the file may or may not be there.',
  ],
  'image-unconfirmed': [
    'needs-user',
    'The answer was lost, and a processed image cannot be recognised by its hash.',
  ],

  'file-missing': ['permanent', 'The file {{path}} does not exist.'],
  'file-unreadable': ['permanent', '{{path}} cannot be read ({{reason}}).'],
  'not-a-file': ['permanent', '{{path}} is a pipe, socket or device, not a file.'],
  'stream-cut': ['permanent', 'The stream was cut off and cannot be read again.'],
  'stream-short': [
    'permanent',
    'The stream ended after {{received}} bytes, short of the declared {{declared}}.',
  ],
  'stream-long': ['permanent', 'The stream is longer than the declared {{declared}} bytes.'],
  'proxy-limit': [
    'permanent',
    "A proxy in front of the server limits request size to under 4 MiB, the smallest chunk. Raise the proxy's body limit.",
  ],
  'server-time-limit': [
    'permanent',
    "The server lost the upload twice while assembling it. Its owner must raise the server's time limit (SERVER_REQUEST_TIMEOUT, 30 s by default).",
  ],
  'hash-mismatch': ['permanent', 'The server keeps storing other bytes than were sent (hash mismatch).'],
  'image-refused': ['permanent', 'The server cannot process this image: {{reason}}'],
  'name-taken': ['permanent', 'A file named "{{name}}" is already there.'],
  'folder-name-invalid': [
    'permanent',
    'A folder name has 1 to 100 characters: a letter or digit, then also spaces, dots, _ and -.',
  ],
  'folder-exists': ['permanent', 'A folder named "{{folder}}" is already there.'],
  'download-corrupt': [
    'permanent',
    'The download of "{{name}}" does not match its hash, so it was not kept.',
  ],
  'cannot-write': ['permanent', 'Nothing can be saved in {{path}} ({{reason}}).'],
  'not-found': ['permanent', 'The server no longer has it.'],
  refused: ['permanent', 'The server refused: {{reason}}'],
  'invalid-input': ['permanent', '{{reason}}'],
  unexpected: ['permanent', 'Something unexpected went wrong: {{reason}}'],
} as const satisfies Record<string, readonly [ProblemKind, string]>;

export type ProblemCode = keyof typeof PROBLEMS;
export type ProblemParams = Record<string, string | number>;

/** Plain data, so that it crosses threads and IPC and can be shown in any language. */
export interface Problem {
  code: ProblemCode;
  params: ProblemParams;
  /** The technical cause, such as the server's own words. */
  detail?: string;
}

export function problem(code: ProblemCode, params: ProblemParams = {}, detail?: string): Problem {
  return detail === undefined ? { code, params } : { code, params, detail };
}

export function kindOf({ code }: Problem): ProblemKind {
  return PROBLEMS[code][0];
}

/** Whether waiting is all that it takes. */
export function mayPass(cause: Problem): boolean {
  return ['passing', 'throttled'].includes(kindOf(cause));
}

export function describeProblem({ code, params }: Problem, language: 'en' | 'ru' = 'en'): string {
  return (language === 'ru' ? PROBLEMS_RU[code] : PROBLEMS[code][1]).replaceAll(
    /\{\{(\w+)\}\}/g,
    (_, name: string) =>
      name.endsWith('Bytes') ? formatBytes(Number(params[name]), language) : String(params[name]),
  );
}

/** Carries a problem up a call stack. */
export class ProblemError extends Error {
  override readonly name = 'ProblemError';
  readonly problem: Problem;

  constructor(code: ProblemCode, params?: ProblemParams, detail?: string) {
    const carried = problem(code, params, detail);
    super(describeProblem(carried));
    this.problem = carried;
  }

  static from({ code, params, detail }: Problem): ProblemError {
    return new ProblemError(code, params, detail);
  }
}

export type Result<Value> = { ok: true; value: Value } | { ok: false; problem: Problem };

export function unwrap<Value>(result: Result<Value>): Value {
  if (!result.ok) throw ProblemError.from(result.problem);
  return result.value;
}
