import {
  describeProblem,
  problem,
  ProblemError,
  type Problem,
  type ProblemCode,
} from '../../shared/problem.ts';

/** Why something did not happen, as JSON lines give it. */
export interface Cause {
  error: string;
  code: ProblemCode | 'stopped' | 'no-progress' | 'unfinished';
}

const NEW_TOKEN = 'Give a working one to s5w login, or in S5W_TOKEN.';
const LOOK_IN_FOLDER = 'Look with s5w ls, then run s5w retry with --mark-done or --upload-again.';

const REMEDIES: Partial<Record<ProblemCode, string>> = {
  'folder-missing': 'Upload with --create-folder to make it, as a private folder.',
  'plain-http': 'Use https://, or accept the risk with --allow-http.',
  certificate: 'For a private authority, name its certificate in NODE_EXTRA_CA_CERTS.',
  'connection-missing': 'Run s5w login, or set S5W_URL and S5W_TOKEN.',
  'token-missing': 'Run s5w login, or set S5W_TOKEN.',
  'token-invalid': NEW_TOKEN,
  'token-expired': NEW_TOKEN,
  'token-disabled': NEW_TOKEN,
  'bucket-changed': 'Use a token of the first bucket, or drop these uploads with s5w cancel.',
  'folder-turned-public': 'Make it private again, or run s5w resume --accept-public.',
  'image-refused': 'To send it unprocessed, run s5w retry --send-original.',
  'listing-failed': LOOK_IN_FOLDER,
  'image-unconfirmed': LOOK_IN_FOLDER,
};

export function causeOf(found: Problem): Cause {
  const sentence = describeProblem(found);
  const remedy = REMEDIES[found.code];
  return { error: remedy ? `${sentence.replace(/\.?$/, '.')} ${remedy}` : sentence, code: found.code };
}

export function refuse(reason: string): never {
  throw new ProblemError('invalid-input', { reason });
}

export function problemIn(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  return problem('unexpected', { reason: error instanceof Error ? error.message : String(error) });
}

/** Nothing that came back was from an S5W server. */
export function isUnreachable({ code }: Problem): boolean {
  return code === 'offline' || code === 'stalled' || code === 'not-s5w';
}

export const STOPPED: Cause = { error: 'Stopped before it was finished.', code: 'stopped' };
export const NO_PROGRESS: Cause = { error: 'Nothing moved for too long.', code: 'no-progress' };
export const UNFINISHED: Cause = { error: 'The upload has not finished.', code: 'unfinished' };
