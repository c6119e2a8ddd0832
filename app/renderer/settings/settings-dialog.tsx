import { FolderSync, Gauge, Info, Link2, Server, SlidersHorizontal, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Tab, TabList, TabPanel, Tabs } from 'react-aria-components';
import { create } from 'zustand';
import { ConnectionList } from '../connections/connection-list.tsx';
import { DialogFrame, openDialog } from '../kit/dialogs.tsx';
import { t } from '../texts/texts.ts';
import { AboutPage } from './about-page.tsx';
import { BandwidthPage } from './bandwidth-page.tsx';
import { GeneralPage, LinksPage } from './general-page.tsx';
import { WatchesPage } from './watches-page.tsx';

type Page = 'general' | 'connections' | 'bandwidth' | 'links' | 'watches' | 'about';

const PAGES: [Page, LucideIcon, () => ReactNode][] = [
  ['general', SlidersHorizontal, GeneralPage],
  ['connections', Server, ConnectionList],
  ['bandwidth', Gauge, BandwidthPage],
  ['links', Link2, LinksPage],
  ['watches', FolderSync, WatchesPage],
  ['about', Info, AboutPage],
];

/** `null` while the dialog is closed. */
const usePage = create<Page | null>(() => null);

function SettingsPages(): ReactNode {
  const page = usePage() ?? 'general';
  return (
    <Tabs
      className="settings"
      orientation="vertical"
      selectedKey={page}
      onSelectionChange={(key) => usePage.setState(key as Page)}
    >
      <TabList aria-label={t('settings')} className="settings-tabs">
        {PAGES.map(([id, Icon]) => (
          <Tab key={id} id={id} className="option">
            <Icon />
            <span className="label">{t(`page_${id}`)}</span>
          </Tab>
        ))}
      </TabList>
      {PAGES.map(([id, , Content]) => (
        <TabPanel key={id} id={id} className="settings-page stack">
          <Content />
        </TabPanel>
      ))}
    </Tabs>
  );
}

export async function openSettings(page: Page): Promise<void> {
  const wasOpen = usePage.getState() !== null;
  usePage.setState(page);
  if (wasOpen) return;
  await openDialog((close) => (
    <DialogFrame title={t('settings')} close={close} size="large">
      <SettingsPages />
    </DialogFrame>
  ));
  usePage.setState(null);
}
