import { h, showChanged } from '../shell/dom.js';
import { count } from '../shell/format.js';
import { icon } from '../shell/icons.js';
import { button, empty, loading } from '../shell/widgets.js';
import { answer, cancel, dismiss, retry } from './interventions.js';

const code = (text) => h('code', {}, text);
const clock = (time) => new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });
const listed = (items, between = ', ') => items.flatMap((item, i) => [i > 0 && between, item]);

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

function request({ status, part }, parts) {
  const service = parts.find((one) => one.part === part)?.definition.operator?.service ?? {};
  const { via } = service;
  if (status === 'AWAITS_CALLER') {
    return 'awaits a caller’s answer';
  } else if (status === 'UNCLAIMED') {
    return 'is claimed by no controller';
  } else if (via || service.function) {
    return [via ? 'awaits the controller ' : 'awaits the function ', code(via ?? service.function)];
  }
  return `awaits ${service.graph ? 'its graph' : service.compute ? 'its expression' : 'a model'}`;
}

const KINDS = {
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
  timer: {
    icon: 'clock',
    status: 'idle',
    says: ({ due, running }) => (due ? `expires at ${clock(due)}` : `has ${count(running, 'deadline')} running`),
  },
  failure: { icon: 'warning', status: 'failed', says: ({ reason }) => `failed: ${reason}` },
};

function actions(item, watch) {
  const action = (label, run, kind) =>
    button(label, () => run(watch, item), { 'data-id': `${label} ${item.cursor}`, class: kind });
  const open = item.kind === 'request';
  return h(
    'span.row',
    {},
    open && item.status === 'AWAITS_CALLER' ? action('Answer', answer, 'primary') : item.uid && action('Retry', retry),
    open && action('Cancel', cancel),
    item.kind === 'failure' && action('Dismiss', dismiss),
  );
}

export function waitingItem(item, watch) {
  const { state, past } = watch.view;
  const kind = KINDS[item.kind];
  const link = (text, title, onclick) =>
    h('button.link', { type: 'button', title, onclick, 'data-id': `${title} ${item.cursor ?? item.id}` }, text);
  return h(
    'li.waiting-item',
    { 'data-status': item.stalled ? 'failed' : kind.status },
    h('span.sign', {}, icon(kind.icon)),
    h(
      'div',
      {},
      h(
        'p',
        {},
        h('strong', {}, item.uid ?? (item.factType === 'wave.halted' ? 'A wave' : item.id)),
        ' ',
        kind.says(item, state.parts),
      ),
      h(
        'p.muted',
        {},
        listed(
          [
            item.key !== null && link(item.key, 'Show this key', () => watch.choose({ key: item.key })),
            item.since && `since ${clock(item.since)}`,
            'offset' in item &&
              link(`offset ${item.offset}`, 'Show this tuple', () => watch.select({ offset: item.offset })),
          ].filter(Boolean),
          ' · ',
        ),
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
        state: { waiting, moreWaiting },
      } = watch.view;
      showChanged(element, [waiting, moreWaiting, key, past], () =>
        waiting.length === 0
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
              moreWaiting &&
                h('p.more', {}, 'More are waiting than these, which are the oldest. Choose a key to see its own.'),
            ],
      );
    }
  });
  return element;
}
