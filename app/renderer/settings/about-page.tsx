import { FileDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { ask } from '../bridge/bridge.ts';
import { Button } from '../kit/button.tsx';
import { FactList } from '../kit/notes.tsx';
import { toast } from '../kit/toasts.tsx';
import { useApp } from '../state/app-store.ts';
import { t, type TextKey } from '../texts/texts.ts';

const SHORTCUTS: [TextKey, string][] = [
  ['addFiles', 'Ctrl+O'],
  ['addFolder', 'Ctrl+Shift+O'],
  ['pasteFiles', 'Ctrl+V'],
  ['search', 'Ctrl+F'],
  ['selectAll', 'Ctrl+A'],
  ['pauseOrResume', 'Space'],
  ['details', 'Enter'],
  ['copyLink', 'Ctrl+C'],
  ['cancelOrRemove', 'Delete'],
  ['moreActions', 'Shift+F10'],
  ['settings', 'Ctrl+,'],
];

async function saveDiagnostics(): Promise<void> {
  const saved = await ask('host.saveDiagnostics', {});
  if (saved) toast({ text: t('savedAs', saved), lasting: true });
}

export function AboutPage(): ReactNode {
  const { version, platform } = useApp((state) => state.host);
  const modifier = platform === 'darwin' ? '⌘' : 'Ctrl';
  return (
    <>
      <h3>S5W Uploader {version}</h3>
      <div className="cluster">
        <p className="hint grow">{t('diagnosticsHint')}</p>
        <Button icon={FileDown} label={t('saveDiagnostics')} onPress={saveDiagnostics} />
      </div>
      <h3>{t('shortcuts')}</h3>
      <FactList
        entries={SHORTCUTS.map(([text, keys]) => [
          t(text),
          <kbd key={text}>{keys.replace('Ctrl', modifier)}</kbd>,
        ])}
      />
    </>
  );
}
