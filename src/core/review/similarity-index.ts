const MAX_VISITS = 150;
const MAX_CANDIDATES = 3;

interface Posting<Item> {
  item: Item;
  /** Stored here because a Map of counts would dominate the query time. Zero between queries. */
  votes: number;
}

/** An inverted index that finds similar texts in bounded time, by visiting only the shortest posting lists. */
export class SimilarityIndex<Item> {
  private readonly postings = new Map<number, Posting<Item>[]>();

  add(item: Item, terms: ReadonlySet<number>): void {
    const posting = { item, votes: 0 };
    for (const term of terms) {
      const postings = this.postings.get(term);
      if (postings) postings.push(posting);
      else this.postings.set(term, [posting]);
    }
  }

  /** Returns up to `MAX_CANDIDATES` items, in descending order of shared `terms`. */
  findSimilar(terms: ReadonlySet<number>): Item[] {
    const postingLists = [...terms].map((term) => this.postings.get(term)).filter((list) => list !== undefined);
    const visited: Posting<Item>[] = [];
    let remainingVisits = MAX_VISITS;
    for (const postings of postingLists.sort((a, b) => a.length - b.length)) {
      for (const posting of postings.slice(0, remainingVisits)) if (posting.votes++ === 0) visited.push(posting);
      remainingVisits -= postings.length;
      if (remainingVisits <= 0) break;
    }
    const candidates = visited.sort((a, b) => b.votes - a.votes).slice(0, MAX_CANDIDATES);
    for (const posting of visited) posting.votes = 0;
    return candidates.map(({ item }) => item);
  }
}
