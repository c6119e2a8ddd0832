import { create } from 'zustand';
import type { Folder } from '../../shared/entities.ts';
import type { Problem } from '../../shared/problem.ts';
import type { Destination } from '../../shared/upload.ts';
import { transport } from '../bridge/bridge.ts';
import { t } from '../texts/texts.ts';
import { app, useApp } from './app-store.ts';

/** A destination with what is known of it. `folder` is `null` for the root, or until the server has answered. */
export interface Place {
  destination: Destination;
  folder: Folder | null;
}

export function sameDestination(one: Destination | null, other: Destination | null): boolean {
  return one?.connectionId === other?.connectionId && one?.folder === other?.folder;
}

export function destinationName({ folder }: Destination): string {
  return folder ?? t('bucketRoot');
}

/** `undefined` while the server has not said. */
export function isPublic({ destination, folder }: Place): boolean | undefined {
  return destination.folder === null || folder?.public;
}

interface FolderFacts {
  destination: Destination | null;
  folder: Folder | null;
  problem: Problem | null;
}

/** What the server last said of the chosen folder. */
export const useFolderFacts = create<FolderFacts>(() => ({ destination: null, folder: null, problem: null }));

function placeOf(destination: Destination | null, known: FolderFacts): Place | null {
  if (!destination) return null;
  return { destination, folder: sameDestination(destination, known.destination) ? known.folder : null };
}

export function chosenPlace(): Place | null {
  return placeOf(app().settings.destination, useFolderFacts.getState());
}

export function useChosenPlace(): Place | null {
  const destination = useApp((state) => state.settings.destination);
  return placeOf(destination, useFolderFacts());
}

export async function refreshFolderFacts(): Promise<void> {
  const { destination } = app().settings;
  if (!destination?.folder) return useFolderFacts.setState({ destination, folder: null, problem: null });
  const { connectionId, folder: name } = destination;
  const result = await transport.call('folders.get', { connectionId, name });
  if (!sameDestination(destination, app().settings.destination)) return;
  useFolderFacts.setState(
    result.ok
      ? { destination, folder: result.value, problem: null }
      : { destination, folder: chosenPlace()?.folder ?? null, problem: result.problem },
  );
}
