import { create } from 'zustand';
import type { Destination, Upload } from '../../shared/upload.ts';

/** Why the contents view was opened at a folder that need not be the chosen one. */
export type Visit =
  | { reason: 'check'; destination: Destination; upload: Upload; sha256: string | null }
  | { reason: 'free-space'; destination: Destination };

interface ViewState {
  view: 'queue' | 'contents';
  visit: Visit | null;
  /** Grows when files have arrived or gone, so that a listing is read again. */
  contentsVersion: number;
}

export const useView = create<ViewState>(() => ({ view: 'queue', visit: null, contentsVersion: 0 }));

export function showQueue(): void {
  useView.setState({ view: 'queue', visit: null });
}

export function showContents(visit: Visit | null = null): void {
  useView.setState({ view: 'contents', visit });
}

export function contentsChanged(): void {
  useView.setState(({ contentsVersion }) => ({ contentsVersion: contentsVersion + 1 }));
}
