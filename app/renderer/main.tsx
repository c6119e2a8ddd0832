import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import { startSync } from './shell/sync.ts';
import './styles/base.css';
import './styles/controls.css';
import './styles/marks.css';
import './styles/overlays.css';
import './styles/shell.css';
import './styles/queue.css';
import './styles/pages.css';
import './styles/contents.css';

startSync();
createRoot(document.getElementById('root')!).render(<App />);
