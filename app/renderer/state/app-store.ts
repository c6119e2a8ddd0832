import { create } from 'zustand';
import type { AppState, HostInfo } from '../../shared/contract.ts';
import type { Connection, Settings } from '../../shared/settings.ts';
import { ask } from '../bridge/bridge.ts';
import { resolveLanguage, setLanguage } from '../texts/texts.ts';

export type LoadedApp = AppState & { host: HostInfo };

/** Mirrors the service's state; `null` until its first answer. */
export const useMaybeApp = create<LoadedApp | null>(() => null);

function loaded(state: LoadedApp | null): LoadedApp {
  if (!state) throw new Error('The state is used before it has loaded.');
  return state;
}

export function app(): LoadedApp {
  return loaded(useMaybeApp.getState());
}

export function useApp<Part>(select: (state: LoadedApp) => Part): Part {
  return useMaybeApp((state) => select(loaded(state)));
}

export function showState(state: LoadedApp): void {
  setLanguage(resolveLanguage(state.settings.language));
  document.documentElement.dataset.theme = state.settings.theme;
  useMaybeApp.setState(state, true);
}

/** Shows the change at once, and takes it back if it cannot be saved. */
export async function updateSettings(change: Partial<Settings>): Promise<void> {
  const { settings } = app();
  showState({ ...app(), settings: { ...settings, ...change } });
  try {
    await ask('settings.update', change);
  } catch (error) {
    showState({ ...app(), settings });
    throw error;
  }
}

export function connectionById({ connections }: AppState, id: string | null): Connection | undefined {
  return connections.find((connection) => connection.id === id);
}

export function currentConnection(state: AppState): Connection | undefined {
  const { destination, connectionId } = state.settings;
  return connectionById(state, destination?.connectionId ?? connectionId) ?? state.connections[0];
}
