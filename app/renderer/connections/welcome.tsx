import { Laptop, Server, Settings } from 'lucide-react';
import type { ReactNode } from 'react';
import { Form } from 'react-aria-components';
import icon from '../../../resources/icon.svg';
import { useTask } from '../bridge/hooks.ts';
import { Button, IconButton } from '../kit/button.tsx';
import { ProblemNote } from '../kit/notes.tsx';
import { openSettings } from '../settings/settings-dialog.tsx';
import { t } from '../texts/texts.ts';
import { connectBuiltIn, useConnectionForm } from './connection-form.tsx';

export function Welcome(): ReactNode {
  const connecting = useTask();
  const trying = useTask();
  const { fields, save } = useConnectionForm(connecting.problem);
  return (
    <main className="welcome">
      <IconButton
        className="corner"
        icon={Settings}
        label={t('settings')}
        onPress={() => openSettings('general')}
      />
      <img src={icon} alt="" width={64} height={64} />
      <h1>S5W Uploader</h1>
      <p className="tagline">{t('tagline')}</p>
      <div className="welcome-cards">
        <Form
          className="card stack"
          onSubmit={(event) => {
            event.preventDefault();
            connecting.run(save);
          }}
        >
          <h2>
            <Server /> {t('connectToServer')}
          </h2>
          {fields}
          <ProblemNote problem={connecting.problem} />
          <Button type="submit" look="primary" label={t('connect')} isBusy={connecting.busy} />
        </Form>
        <section className="card stack">
          <h2>
            <Laptop /> {t('noServerYet')}
          </h2>
          <p className="hint grow">{t('builtInHint')}</p>
          <ProblemNote problem={trying.problem} />
          <Button label={t('tryBuiltIn')} isBusy={trying.busy} onPress={() => trying.run(connectBuiltIn)} />
        </section>
      </div>
    </main>
  );
}
