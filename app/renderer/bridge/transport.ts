import { create } from 'zustand';
import type { Bridge } from '../../shared/contract.ts';
import type { Result } from '../../shared/problem.ts';

export interface Transport extends Bridge {
  /** Empty when the file has no local path that the window may know. */
  pathOf(file: File): string;
  spool(dropId: string, relativePath: string, file: File): Promise<Result<{ path: string }>>;
}

/** Whether the host can be reached. Only a browser ever loses it. */
export const useHostLost = create<boolean>(() => false);
