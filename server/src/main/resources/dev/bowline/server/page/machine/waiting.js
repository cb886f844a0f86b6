import { h, showChanged } from '../shell/dom.js';
import { whole } from '../shell/format.js';
import { icon } from '../shell/icons.js';
import { button, empty, loading } from '../shell/widgets.js';
import { answer, cancel, retry } from './interventions.js';
import { nameOf } from './topology.js';

const code = (text) => h('code', {}, text);
const listed = (items) => items.flatMap((item, i) => [i > 0 && ', ', item]);

function clew({ filled, lacking, waitsFor, stalled }) {
  if (stalled || lacking.length === 0) {
    return [stalled ? 'is stalled: it needs ' : 'waits for ', code(waitsFor)];
  }
  return [
    filled.length > 0 && ['has ', listed(filled.map(code)), ' and '],
    'lacks ',
    listed(lacking.map((lack) => code(lack.factType))),
  ];
}

function request({ via, part }, parts) {
  const service = parts.find((one) => one.part === part)?.definition.operator?.service ?? {};
  if (via === 'caller') {
    return 'awaits a caller’s answer';
  } else if (via || service.function) {
    return [via ? 'awaits the controller ' : 'awaits the function ', code(via ?? service.function)];
  }
  return `awaits ${service.graph ? 'its graph' : service.compute ? 'its expression' : 'a model'}`;
}

const SORTS = {
  clew: { icon: 'knot', status: 'filling', says: clew },
  barrier: {
    icon: 'bind',
    status: 'filling',
    says: ({ has, awaits }) => [
      'has ',
      listed(has.map(code)),
      ' and awaits ',
      listed(awaits.map((one) => ['knot ', code(one.knotId)])),
    ],
  },
  request: { icon: 'send', status: 'asking', says: request },
  timer: { icon: 'clock', status: 'idle', says: ({ after, since }) => `expires ${after} after offset ${since}` },
  failure: { icon: 'warning', status: 'failed', says: ({ reason }) => `failed: ${reason}` },
};

function actions(item, watch) {
  const action = (label, run, kind) =>
    button(label, () => run(watch, item), { 'data-id': `${label} ${item.since}`, class: kind });
  const open = item.sort === 'request';
  return h(
    'span.row',
    {},
    open && item.via === 'caller' ? action('Answer', answer, 'primary') : item.uid && action('Retry', retry),
    open && action('Cancel', cancel),
  );
}

export function waitingItem(item, watch) {
  const { state, past } = watch.view;
  const sort = SORTS[item.sort];
  const link = (text, title, onclick) =>
    h('button.link', { type: 'button', title, onclick, 'data-id': `${title} ${item.sort} ${item.since}` }, text);
  return h(
    'li.waiting-item',
    { 'data-status': item.stalled ? 'failed' : sort.status },
    h('span.sign', {}, icon(sort.icon)),
    h(
      'div',
      {},
      h('p', {}, h('strong', {}, item.uid ?? (nameOf(item.part) || 'A wave')), ' ', sort.says(item, state.parts)),
      h(
        'p.muted',
        {},
        item.key !== null && [link(item.key, 'Show this key', () => watch.choose({ key: item.key })), ' · '],
        'since ',
        link(item.since, 'Show this tuple', () => watch.select({ offset: item.since })),
      ),
    ),
    !past && actions(item, watch),
  );
}

/** What is waiting and what has failed, with the things that a person can do about it. */
export function waitingPanel(watch) {
  const element = h('div.waiting', {}, loading('Reading the log'));
  watch.onChange(() => {
    if (watch.view) {
      const {
        key,
        past,
        state: { waiting, waitingCount },
      } = watch.view;
      showChanged(element, [waiting, waitingCount, key, past], () =>
        waitingCount === 0
          ? empty(
              'check',
              `Nothing ${past ? 'was' : 'is'} waiting${key === null ? '' : ' on this key'}`,
              h('p', {}, 'Half-filled knots and barriers, open requests, deadlines and failures are listed here.'),
            )
          : [
              h(
                'ul',
                {},
                waiting.map((item) => waitingItem(item, watch)),
              ),
              waitingCount > waiting.length &&
                h('p.more', {}, `And ${whole(waitingCount - waiting.length)} more. Choose a key to see its own.`),
            ],
      );
    }
  });
  return element;
}
