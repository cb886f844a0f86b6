import { h, showChanged } from '../shell/dom.js';
import { clock, code, count, listed } from '../shell/format.js';
import { icon } from '../shell/icons.js';
import { button, empty, loading } from '../shell/widgets.js';
import { answer, cancel, dismiss, retry } from './interventions.js';
import { keptBy, keptList } from './kept.js';
import { shownName } from './nodes.js';

const ANSWERERS = new Map(Object.entries({ graph: 'its graph', compute: 'its expression', model: 'a model' }));

function clew({ filled, lacking, waitsFor, stalled }, node) {
  if (node?.agent) {
    return `${stalled ? 'is stalled: it needs' : 'waits for'} ${waitsFor}`;
  } else if (node?.condition === 'false' && node.expiry) {
    return ['has ', listed(filled.map(code)), ', and waits to expire'];
  } else if (stalled || lacking.length === 0) {
    return [stalled ? 'is stalled: it needs ' : 'waits for ', code(waitsFor)];
  }
  return [
    filled.length > 0 && ['has ', listed(filled.map(code)), ' and '],
    'lacks ',
    listed([...new Set(lacking.map((lack) => lack.factType))].map(code)),
  ];
}

function barrier({ has, awaits }, node) {
  const isOwn = (name) => name === 'when' && node?.hasWhen;
  const own = (types) => (types.length > 0 ? listed(types.map(code)) : 'its condition');
  return [
    'has ',
    listed(has.map((name) => (isOwn(name) ? 'its slots' : code(shownName(name, node))))),
    ' and awaits ',
    listed(awaits.map(({ name, knotId, factTypes }) => (isOwn(name) ? own(factTypes) : ['knot ', code(knotId)]))),
  ];
}

function request({ status, asksFor, gist }, { service = 'model', asks, agent } = {}) {
  if (status === 'AWAITS_CALLER') {
    return gist ?? 'awaits a caller’s answer';
  } else if (status === 'QUEUED') {
    return 'is queued behind an earlier request';
  } else if (status === 'UNCLAIMED') {
    return 'is claimed by no controller';
  } else if (agent) {
    return `awaits ${asksFor}`;
  } else if (service === 'function') {
    return ['awaits the function ', code(asks)];
  }
  return ANSWERERS.has(service) ? `awaits ${ANSWERERS.get(service)}` : ['awaits the controller ', code(service)];
}

function timer({ due, running }, node) {
  const writes = node?.expiry?.writes;
  return due
    ? [`expires at ${clock(due)}`, writes && [', and then writes ', code(writes)]]
    : `has ${count(running, 'deadline')} running`;
}

const KINDS = {
  clew: { icon: 'knot', status: 'filling', says: clew },
  barrier: { icon: 'bind', status: 'filling', says: barrier },
  request: { icon: 'send', status: 'asking', says: request },
  timer: { icon: 'clock', status: 'idle', says: timer },
  failure: { icon: 'warning', status: 'failed', says: ({ reason }) => `failed: ${reason}` },
};

function actions(item, watch) {
  const action = (label, run, kind) =>
    button(label, () => run(watch, item), { 'data-id': `${label} ${item.cursor}`, class: kind });
  const open = item.kind === 'request';
  return h(
    'span.row',
    {},
    open && item.status === 'AWAITS_CALLER'
      ? action('Answer', answer, 'primary')
      : item.uid && item.status !== 'QUEUED' && action('Retry', retry),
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
    { 'data-status': item.status === 'QUEUED' ? 'idle' : item.stalled ? 'failed' : kind.status },
    h('span.sign', {}, icon(kind.icon)),
    h(
      'div',
      {},
      h(
        'p',
        {},
        h('strong', {}, item.uid ?? (item.factType === 'wave.halted' ? 'A wave' : item.id)),
        ' ',
        kind.says(
          item,
          state.nodes.find(({ id }) => id === item.part),
        ),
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
        state: { waiting, moreWaiting, nodes },
      } = watch.view;
      const lines = keptBy(nodes);
      showChanged(element, [waiting, moreWaiting, key, past, lines], () => [
        waiting.length === 0
          ? empty(
              'check',
              `Nothing ${past ? 'was' : 'is'} waiting${key === null ? '' : ' on this key'}`,
              h('p', {}, 'Half-filled knots and barriers, open requests, deadlines and failures are listed here.'),
            )
          : h(
              'ul',
              {},
              waiting.map((item) => waitingItem(item, watch)),
            ),
        moreWaiting &&
          h('p.more', {}, 'More are waiting than these, which are the oldest. Choose a key to see its own.'),
        keptList(lines),
      ]);
    }
  });
  return element;
}
