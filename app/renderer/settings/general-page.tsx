import type { ReactNode } from 'react';
import { Button } from '../kit/button.tsx';
import { Radios, Switch } from '../kit/fields.tsx';
import { LinkFields } from '../links/link-fields.tsx';
import { updateSettings, useApp } from '../state/app-store.ts';
import { t } from '../texts/texts.ts';

function SettingSwitch({
  name,
}: {
  name: 'notifications' | 'closeToTray' | 'startAtLogin' | 'copyLinkWhenDone';
}): ReactNode {
  const isOn = useApp((state) => state.settings[name]);
  return <Switch label={t(name)} isOn={isOn} onChange={(next) => updateSettings({ [name]: next })} />;
}

export function GeneralPage(): ReactNode {
  const { settings, host } = useApp((state) => state);
  const approved = settings.approvedPublic.length;
  return (
    <>
      <Radios
        look="segments"
        label={t('appearance')}
        value={settings.theme}
        options={[
          ['system', t('followSystem')],
          ['light', t('light')],
          ['dark', t('dark')],
        ]}
        onChange={(theme) => updateSettings({ theme })}
      />
      <Radios
        look="segments"
        label={t('language')}
        value={settings.language}
        options={[
          ['system', t('followSystem')],
          ['en', 'English'],
          ['ru', 'Русский'],
        ]}
        onChange={(language) => updateSettings({ language })}
      />
      {host.kind === 'desktop' && (
        <>
          <SettingSwitch name="notifications" />
          <SettingSwitch name="closeToTray" />
        </>
      )}
      {host.canStartAtLogin && <SettingSwitch name="startAtLogin" />}
      {approved > 0 && (
        <div className="cluster">
          <p className="hint grow">{t('approvedPublic', { count: approved })}</p>
          <Button label={t('askAgain')} onPress={() => updateSettings({ approvedPublic: [] })} />
        </div>
      )}
    </>
  );
}

export function LinksPage(): ReactNode {
  const settings = useApp((state) => state.settings);
  return (
    <>
      <p className="hint">{t('linksHint')}</p>
      <LinkFields value={settings} signed onChange={updateSettings} />
      <SettingSwitch name="copyLinkWhenDone" />
    </>
  );
}
