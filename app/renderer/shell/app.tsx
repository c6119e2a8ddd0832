import { CircleAlert, FolderOpen, ListChecks, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { I18nProvider, ToggleButton, ToggleButtonGroup } from 'react-aria-components';
import type { Problem } from '../../shared/problem.ts';
import { DropOverlay } from '../adding/drop-target.tsx';
import { useHostLost } from '../bridge/transport.ts';
import { Welcome } from '../connections/welcome.tsx';
import { ContentsView } from '../contents/contents-view.tsx';
import { Button } from '../kit/button.tsx';
import { Dialogs } from '../kit/dialogs.tsx';
import { EmptyNote } from '../kit/notes.tsx';
import { Toasts } from '../kit/toasts.tsx';
import { QueueView } from '../queue/queue-view.tsx';
import { useApp } from '../state/app-store.ts';
import { showContents, showQueue, useView } from '../state/view-store.ts';
import { problemText, resolveLanguage, t } from '../texts/texts.ts';
import { Banners } from './banners.tsx';
import { Footer } from './footer.tsx';
import { useStartup } from './sync.ts';
import { TopBar } from './top-bar.tsx';

/** Not React Aria's tabs: their panel searches itself for focusable elements at each change, so in each frame of a scroll. */
function Views({ language }: { language: string }): ReactNode {
  const view = useView((state) => state.view);
  return (
    <main className="views">
      <ToggleButtonGroup
        className="segments view-tabs"
        aria-label={t('views')}
        disallowEmptySelection
        selectedKeys={[view]}
        onSelectionChange={([key]) => (key === 'queue' ? showQueue() : showContents())}
      >
        <ToggleButton id="queue" className="segment">
          <ListChecks />
          <span className="label">{t('uploads')}</span>
        </ToggleButton>
        <ToggleButton id="contents" className="segment">
          <FolderOpen />
          <span className="label">{t('onServer')}</span>
        </ToggleButton>
      </ToggleButtonGroup>
      {/* Rows are memoised, so they take a new language only by being made anew. */}
      {view === 'queue' ? <QueueView key={language} /> : <ContentsView />}
    </main>
  );
}

function Window(): ReactNode {
  const language = useApp((state) => resolveLanguage(state.settings.language));
  const isConnected = useApp((state) => state.connections.length > 0);
  return (
    <I18nProvider locale={language}>
      {isConnected && <TopBar />}
      <Banners />
      {isConnected ? <Views language={language} /> : <Welcome />}
      {isConnected && <Footer />}
      <DropOverlay />
      <Dialogs />
      <Toasts />
    </I18nProvider>
  );
}

/** Takes the window's place when it cannot start or has crashed. The queue lives elsewhere and goes on. */
export function Failure({ problem }: { problem: Problem }): ReactNode {
  const isHostLost = useHostLost();
  return (
    <main className="welcome">
      <h1>S5W Uploader</h1>
      <EmptyNote
        icon={isHostLost ? Unplug : CircleAlert}
        text={isHostLost ? t('hostUnreachable') : problemText(problem)}
      >
        {!isHostLost && <Button label={t('reload')} onPress={() => location.reload()} />}
      </EmptyNote>
    </main>
  );
}

export function App(): ReactNode {
  const { ready, problem } = useStartup();
  return ready ? <Window /> : problem && <Failure problem={problem} />;
}
