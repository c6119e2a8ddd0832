/** The whole IPC surface. What travels on it is typed and validated by `app/shared/contract.ts`. */
export const CHANNELS = {
  /** Window to main: a command's name and input, answered with its result. */
  call: 's5w:call',
  /** Window to main: the page has subscribed. */
  listening: 's5w:listening',
  /** Main to window. */
  event: 's5w:event',
} as const;
