import { h } from '../shell/dom.js';
import { nameOf } from './nodes.js';

const KINDS = { 'sys.knot.ready': 'ready', 'sys.knot.defined': 'knot', 'sys.descriptor.defined': 'bind' };

function toneOf({ type, part }) {
  if (/^(service|inference|knot)\.failed$|^wave\.halted$/.test(type)) {
    return 'failed';
  } else if (/^(service|inference)\.request$|^service\.each$/.test(type)) {
    return 'asking';
  } else if (type === 'sys.knot.ready') {
    return 'fired';
  } else if (/^(sys|timer|membrane|bind|knot)\./.test(type)) {
    return 'idle';
  }
  return part ? 'written' : 'given';
}

/** A tuple's type, coloured by where it comes from. Readiness and definitions go by their knot or bind. */
export function typeLabel(row) {
  const kind = Object.hasOwn(KINDS, row.type) && row.part && KINDS[row.type];
  return h(
    'span.type',
    { 'data-status': toneOf(row), title: row.type },
    kind ? [h('span.muted', {}, `${kind} `), nameOf(row.part)] : row.type,
  );
}

/** Tells a row of a chain of causes from all others, also from those of other partitions. */
export const placeOf = ({ log, offset }) => `${log ?? ''} ${offset}`;

/** The places of a row's direct causes. */
export const causesOf = (row) =>
  [...row.causes.map((offset) => ({ log: row.log, offset })), ...(row.source ? [row.source] : [])].map(placeOf);

/** For the request of an item, the offset of the `service.each` that has the rest of its scope; otherwise null. */
export function listOffset(uid, offset) {
  const number = uid.match(/#\d+\.(\d+)$/)?.[1];
  return number ? offset - Number(number) : null;
}

export function rowCells(row) {
  return [
    h('span.offset', {}, row.offset),
    h('span.key', { title: row.key }, row.key ?? '—'),
    typeLabel(row),
    h('span.gist', {}, row.gist),
  ];
}
