// Threads share a table and a plan, and fail in turn. Each prints the message that it sees once
// all have failed.
#include <pthread.h>
#include <stdio.h>
#include <wasm_gather.h>

enum { THREADS = 4 };

static float values[THREADS] = {10, 11, 12, 13};
static const wg_tensor table = {WG_FLOAT32, {1, {THREADS}}, {0}, values, sizeof values};
static wg_plan plan;
static pthread_barrier_t all_failed;

static void *work(void *argument) {
  int32_t id = *(int32_t *)argument;
  float row = 0;
  const wg_tensor ids = {WG_INT32, {1, {1}}, {0}, &id, sizeof id};
  const wg_operands in = {&table, &ids, NULL, NULL};
  wg_tensor out = {WG_FLOAT32, {0}, {0}, &row, sizeof row};
  wg_run(&plan, &in, &out, NULL);
  id += 100;
  wg_run(&plan, &in, &out, NULL);
  pthread_barrier_wait(&all_failed);
  printf("%g %.9s\n", row, wg_error_message());
  return NULL;
}

int main(void) {
  const wg_tensor ids = {WG_INT32, {1, {1}}, {0}, NULL, 0};
  wg_plan_gather(&plan, &(wg_operands){&table, &ids, NULL, NULL}, 0, 0, (wg_index_policy){0});
  pthread_barrier_init(&all_failed, NULL, THREADS);
  pthread_t threads[THREADS];
  int32_t numbers[THREADS] = {0, 1, 2, 3};
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &numbers[i]);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  return 0;
}
