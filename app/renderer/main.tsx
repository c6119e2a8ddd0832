import { createRoot } from 'react-dom/client';
import { problemIn } from './bridge/bridge.ts';
import { App, Failure } from './shell/app.tsx';
import { startSync } from './shell/sync.ts';
import './styles/base.css';
import './styles/controls.css';
import './styles/marks.css';
import './styles/overlays.css';
import './styles/shell.css';
import './styles/narrow.css';
import './styles/queue.css';
import './styles/pages.css';
import './styles/contents.css';

startSync();
const root = createRoot(document.getElementById('root')!, {
  onUncaughtError(error) {
    reportError(error);
    root.render(<Failure problem={problemIn(error)} />);
  },
});
root.render(<App />);
