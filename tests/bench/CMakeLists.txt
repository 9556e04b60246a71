set(KARST_BENCH_PROGRAM bench_sample)
karst_add_bench_program(bench_sample)
set_target_properties(bench_sample PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
karst_add_bench(sample rows)
karst_add_bench(sample wrong)

karst_add_python_test(harness)
