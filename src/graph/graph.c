#include "graph/graph.h"

// A small file can describe an enormous graph, or enormous results. So memory is held in proportion
// to the file: decoding a 2-bit table takes 16 times its size.
enum { MEMORY_PER_BYTE = 24, MEMORY_FLOOR = 64 << 20 };

int64_t wg_graph_memory_limit(int64_t given_bytes) {
  return MEMORY_FLOOR + given_bytes * MEMORY_PER_BYTE;
}

static void append(wg_subgraph *subgraph, wg_value *value) {
  wg_value *last = subgraph->last_value;
  if (last) last->next = value;
  value->index = last ? last->index + 1 : 0;
  value->owner = value;
  subgraph->last_value = value;
}

wg_status wg_take_values(wg_arena *arena, wg_subgraph *subgraph, int64_t count) {
  if (count == 0) return WG_OK;
  WG_TAKE(arena, subgraph->values, count);
  subgraph->value_count = (int)count;
  for (int i = 0; i < count; i++) append(subgraph, &subgraph->values[i]);
  return WG_OK;
}

wg_status wg_add_value(wg_arena *arena, wg_subgraph *subgraph, wg_name stem, const char *suffix,
                       wg_value **added) {
  const int length = stem.length + (int)strlen(suffix);
  char *name;
  WG_TAKE(arena, name, length + 1);
  memcpy(name, stem.text, (size_t)stem.length);
  memcpy(name + stem.length, suffix, strlen(suffix) + 1);
  WG_TAKE(arena, *added, 1);
  (*added)->name = (wg_name){name, length};
  append(subgraph, *added);
  return WG_OK;
}

void wg_release(wg_value *value) {
  if (--value->users > 0) return;
  value->fate = WG_VALUE_DROPPED;
  for (int i = 0; i < 2; i++) {
    wg_value *holder = value->scales_in[i];
    if (holder && --holder->users == 0) holder->fate = WG_VALUE_DROPPED;
  }
}

void wg_release_inputs(const wg_node *node) {
  for (int i = 0; i < node->input_count; i++) wg_release(node->inputs[i]);
}

void wg_remove_node(wg_node *node) {
  node->removed = true;
  wg_release_inputs(node);
}

const wg_feed *wg_feed_in_place_of(const wg_subgraph *subgraph, const wg_value *input) {
  const wg_feed *feed = input->fate == WG_VALUE_DROPPED ? subgraph->feeds : NULL;
  while (feed && feed->ids != input) feed = feed->next;
  return feed;
}

bool wg_graph_has_changed(const wg_graph *graph) {
  for (int i = 0; i < graph->subgraph_count; i++) {
    if (graph->subgraphs[i].changed) return true;
  }
  return false;
}
