import { get, path, request, send } from '../shell/api.js';
import { coalesced, pause } from '../shell/dom.js';
import { parseExactly } from '../shell/format.js';
import { arranged, URGENT } from './overview.js';
import { PICTURES_MAX, picturesIn } from './pictures.js';
import { causesOf, placeOf } from './row.js';

const ROWS_PAGE = 100;
const ROWS_MAX = 1000;
export const CHIPS_MAX = 6;
const REFRESH_MILLIS = 100;
const SLIDER_REST_MILLIS = 250;
const RETRY_MILLIS = 1500;
const TRIM_POLL_MILLIS = 3000;
const OWN_TYPES = /^(sys|timer|service|inference|membrane)\./;

/**
 * What is being looked at in one log, and what the server says of it. It keeps itself up to date, and announces each
 * change. A null key is all keys, and a null offset is now.
 */
export class Watch extends EventTarget {
  type = null;
  offset = null;
  limit = ROWS_PAGE;
  selection = null;
  traced = null;
  defect = null;
  problem = null;

  /** The length of the log. */
  tuples = 0;

  /** The first offset that no trim has removed. */
  first = 0;
  /** The answers for one choice of key, type and offset: `{key, type, offset, past, state, page, keys}`. */
  view = null;

  #stopped = new AbortController();
  #refresh = coalesced(() => this.#load());
  #findDefect = coalesced(async () => this.#announce(await this.#get(['studio', 'defect']).catch(() => ({}))));
  #sliding = null;
  #kept = new Map();
  #gists = new Map();

  constructor(machine, log, key) {
    super();
    Object.assign(this, { machine, log, key });
  }

  get stopped() {
    return this.#stopped.signal.aborted;
  }

  get canShowMore() {
    return this.limit < ROWS_MAX;
  }

  path(segments, query) {
    return path(['machines', this.log, ...segments], query);
  }

  onChange(listener) {
    this.addEventListener('change', listener);
  }

  /** A slow refresh is followed by a longer pause, so that a busy machine keeps time for its work. */
  async start() {
    this.#show({});
    while (!this.stopped) {
      const began = performance.now();
      this.#findDefect();
      await this.#refresh();
      const took = Math.max(REFRESH_MILLIS, performance.now() - began);
      await pause(this.problem ? RETRY_MILLIS : Math.min(RETRY_MILLIS, took));
      if (!this.problem) {
        await this.#nextChange();
      }
    }
  }

  /** Waits until the log has grown or been trimmed, or the connection breaks; the refresh that follows finds out which. */
  async #nextChange() {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, this.#stopped.signal]);
    const options = { headers: { Accept: 'text/event-stream' }, signal };
    const grown = request(this.path(['tuples'], { from: this.tuples, limit: 1 }), options).then((all) => all.text());
    await Promise.race([grown, this.#nextTrim(signal)]).catch(() => pause(RETRY_MILLIS));
    over.abort();
  }

  /** A trim adds no tuple, so it is asked after. */
  async #nextTrim(signal) {
    do {
      await pause(TRIM_POLL_MILLIS);
    } while (!signal.aborted && (await this.#get(['studio', 'keys'], { limit: 0 })).firstOffset === this.first);
  }

  stop() {
    this.#stopped.abort();
  }

  /** Changes the log, key, type or offset. */
  choose(changes) {
    clearTimeout(this.#sliding);
    this.#sliding = null;
    this.#show(changes);
    this.#refresh();
  }

  #show(changes) {
    if (this.stopped) {
      return;
    }
    const { log = this.log, key = this.key } = changes;
    const address = `#/machines/${encodeURIComponent(log)}${key === null ? '' : `?${new URLSearchParams({ key })}`}`;
    if (log === this.log) {
      history.replaceState(null, '', address);
      this.#announce({ ...changes, limit: ROWS_PAGE });
    } else {
      this.stop();
      location.replace(address);
    }
  }

  /** Moves in time; the end of the log is now. A past moment is replayed, so it is asked for once the moving rests. */
  travel(offset) {
    clearTimeout(this.#sliding);
    this.#sliding = setTimeout(() => this.choose({}), SLIDER_REST_MILLIS);
    this.#announce({ offset: this.#within(offset) });
  }

  /** The nearest offset that is kept, or null for now. */
  #within(offset) {
    const kept = Math.max(this.first, offset);
    return kept >= this.tuples - 1 ? null : kept;
  }

  /** Lets go of all that was read before a trim. */
  #trimmedTo(first, tuples) {
    this.#kept.clear();
    Object.assign(this, { first, tuples });
    this.offset = this.offset === null ? null : this.#within(this.offset);
    this.select(this.selection && { ...this.selection });
  }

  showMore() {
    this.limit += ROWS_PAGE;
    this.#refresh();
  }

  /** Selects `{offset}`, `{part}` or null. */
  select(selection) {
    this.#announce({ selection, traced: null });
  }

  /** Marks the knots, binds and sources that the selected tuple and its causes come from, and the steps between. */
  trace(chain) {
    if (chain[0].offset === this.selection?.offset) {
      const nodes = new Map();
      for (const row of chain.toReversed()) {
        // A schedule's fact, or one from another partition, names no maker, and stands for that of its cause.
        nodes.set(placeOf(row), row.part ?? nodes.get(causesOf(row)[0]) ?? `type:${row.type}`);
      }
      // A knot or bind that hears its own fact has made a step; its timers and requests are none.
      const facts = new Set(chain.filter((row) => !OWN_TYPES.test(row.type)).map(placeOf));
      const steps = chain.flatMap((row) =>
        causesOf(row).map((cause) => ({
          from: nodes.get(cause),
          to: nodes.get(placeOf(row)),
          isFact: facts.has(cause),
        })),
      );
      this.#announce({ traced: { parts: [...nodes.values()], steps } });
    }
  }

  async readTuple(offset) {
    return parseExactly(await (await request(this.path(['tuples'], { from: offset, limit: 1 }))).text());
  }

  submit(what, body) {
    return send(path(['machines', this.machine.id, what]), body);
  }

  #get(segments, query) {
    return get(this.path(segments, query), { signal: this.#stopped.signal });
  }

  /** For what cannot change: it is read again only when `query` differs from the last one in this place. */
  async #keep(place, query, read) {
    const asked = JSON.stringify(query);
    if (this.#kept.get(place)?.asked !== asked) {
      this.#kept.set(place, { asked, answer: await read() });
    }
    return this.#kept.get(place).answer;
  }

  #rows(query) {
    const read = () => this.#get(['studio', 'rows'], query);
    return query.offset === null ? read() : this.#keep('rows', query, read);
  }

  /** A moment before the first checkpoint cannot be replayed. That checkpoint then stands in, and `movedTo` says so. */
  #overview(key, offset) {
    const at = (moment) => this.#get(['studio', 'overview'], { key, offset: moment });
    const nearest = () =>
      at(offset).catch(async (problem) => {
        if (problem.firstOffset === undefined) {
          throw problem;
        }
        return { ...(await at(problem.firstOffset)), movedTo: problem.firstOffset };
      });
    return offset === null ? at(null) : this.#keep('overview', { key, offset }, nearest);
  }

  async #state(key, offset) {
    const overview = await this.#overview(key, offset);
    // Among many that wait, the oldest may hold none of those that a person can act on.
    const kinds = offset === null && overview.waiting.next !== null ? URGENT : [];
    const urgent = await Promise.all(kinds.map((kind) => this.#get(['waiting'], { key, kind })));
    const state = arranged(
      overview,
      key,
      urgent.flatMap((page) => page.items),
    );
    const graphs = state.nodes.filter((node) => node.lastResult >= this.first && node.service === 'graph');
    const pictures = await Promise.all(graphs.slice(0, PICTURES_MAX).map((part) => this.#pictures(part)));
    return { ...state, waiting: await this.#withGists(state), pictures: pictures.flat().slice(0, PICTURES_MAX) };
  }

  /** Only the log says which call an agent wants a person for. Each such row is read once, while its request waits. */
  async #withGists({ waiting, nodes }) {
    const agents = new Set(nodes.filter((node) => node.agent).map(({ id }) => id));
    const asking = waiting.filter(({ status, part }) => status === 'AWAITS_CALLER' && agents.has(part));
    const read = ({ key, uid, offset }) =>
      this.#get(['studio', 'rows'], { key, offset, limit: 1 }).then(
        ({ rows }) => rows[0]?.gist.slice(uid.length + 1),
        () => undefined,
      );
    const known = this.#gists;
    this.#gists = new Map(asking.map((item) => [item.offset, known.get(item.offset) ?? read(item)]));
    return Promise.all(waiting.map(async (item) => ({ ...item, gist: await this.#gists.get(item.offset) })));
  }

  #pictures({ part, lastResult: offset }) {
    return this.#keep(part, offset, async () => {
      const { key, payload } = await this.#get(['tuples'], { from: offset, limit: 1 });
      return picturesIn(payload.data).map((blob) => ({ ...blob, part, key, offset }));
    });
  }

  /** One runs at a time, and its answers are dropped if the choice has changed meanwhile. */
  async #load() {
    if (this.#sliding !== null || this.stopped) {
      return;
    }
    try {
      // The length comes first, so that whatever the other answers lack still counts as growth.
      const { keys, tuples, firstOffset } = await this.#get(['studio', 'keys'], { limit: CHIPS_MAX + 1 });
      if (firstOffset !== this.first) {
        this.#trimmedTo(firstOffset, tuples);
      }
      const { key, type, offset, limit } = this;
      if (this.#sliding !== null) {
        return;
      }
      const [state, page] = await Promise.all([this.#state(key, offset), this.#rows({ key, type, offset, limit })]);
      if (key === this.key && type === this.type && offset === this.offset) {
        if (state.partition !== this.log) {
          this.choose({ log: state.partition });
        }
        const view = { key, type, offset, past: offset !== null, state, page, keys };
        this.#announce({ view, tuples, problem: null });
      }
    } catch (problem) {
      if (problem.firstOffset > this.first) {
        // A trim has overtaken these questions.
        this.#refresh();
        return;
      }
      this.#announce({ problem: problem.message });
    }
  }

  #announce(changes) {
    if (!this.stopped) {
      Object.assign(this, changes);
      this.dispatchEvent(new Event('change'));
    }
  }
}
