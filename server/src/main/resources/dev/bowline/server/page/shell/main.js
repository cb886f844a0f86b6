import { ComposerView } from '../composer/view.js';
import { MachinesView } from '../machine/machines.js';
import { h, isTyping, show } from './dom.js';
import { button, dialog, empty, iconButton, loading } from './widgets.js';

const VIEWS = { machines: MachinesView, composer: ComposerView };
const main = document.querySelector('main');
const views = new Map();
let current = null;
let turn = 0;

/** An address is #/VIEW/REST?QUERY. A view is made once, and keeps its state while another is shown. */
async function route() {
  const address = new URL(location.hash.slice(1), 'studio://studio/');
  const [, asked, rest = ''] = address.pathname.split('/');
  const name = Object.hasOwn(VIEWS, asked) ? asked : 'machines';
  const mine = ++turn;
  for (const link of document.querySelectorAll('[data-view]')) {
    link.ariaCurrent = link.dataset.view === name ? 'page' : null;
  }
  current?.leave();
  current = null;
  try {
    if (!views.has(name)) {
      show(main, loading('Loading'));
      views.set(name, VIEWS[name].load());
    }
    const view = await views.get(name);
    if (mine === turn) {
      current = view;
      show(main, view.element);
      view.enter(decodeURIComponent(rest), address.searchParams);
    }
  } catch (problem) {
    views.delete(name);
    show(main, empty('warning', 'The studio could not load', h('p', {}, problem.message), button('Try again', route)));
  }
}

function showShortcuts() {
  dialog(
    'Keyboard',
    h(
      'dl.shortcuts',
      {},
      [...(current?.shortcuts ?? []), ['?', 'This list']].map(([keys, meaning]) => [
        h(
          'dt',
          {},
          keys.split(' ').map((key) => h('kbd', {}, key)),
        ),
        h('dd', {}, meaning),
      ]),
    ),
  );
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = dark ? 'light' : 'dark';
  localStorage.setItem('theme', root.dataset.theme);
}

document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';
show(
  document.getElementById('tools'),
  iconButton('keys', 'Keyboard (?)', showShortcuts),
  iconButton('theme', 'Light or dark', switchTheme),
);
addEventListener('hashchange', route);
addEventListener('keydown', (event) => {
  const command = event.ctrlKey || event.metaKey;
  const chord = `${command ? 'Ctrl+' : ''}${command && event.shiftKey ? 'Shift+' : ''}${event.key?.toLowerCase()}`;
  const pressesControl = chord === ' ' && event.target.closest('button, summary, input');
  if (event.defaultPrevented || event.altKey || pressesControl || document.querySelector('dialog')) {
    return;
  }
  const action = chord === '?' ? showShortcuts : current?.actions[chord];
  if (action && (!isTyping(event) || chord === 'Ctrl+s')) {
    event.preventDefault();
    action();
  }
});
route();
