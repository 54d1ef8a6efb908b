# umscope's own recorder, a library that the CUDA driver loads into a program. mk/cuda.mk finds the toolkit.

RECORDER := $(BUILD)/libumscope-recorder.so
RECORDER_SOURCES := $(wildcard collect/recorder/*.c)
RECORDER_CPPFLAGS = -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -isystem $(CUPTI_INCLUDE) -isystem $(CUDA_INCLUDE) $(CPPFLAGS)
CUPTI_STANDIN := $(BUILD)/tests/cupti-standin
CUPTI_STANDIN_SOURCES := $(wildcard tests/recorder/*.c)

.PHONY: recorder test-recorder tidy-recorder test-gpu
recorder: $(RECORDER) ## build the CUPTI recorder (needs CUDA 12 or 13)

# libsupc++ is linked in for its demangler alone. nodelete: the library's thread and exit handler outlive a dlclose.
$(RECORDER): $(RECORDER_SOURCES) $(wildcard collect/recorder/*.h) trace/code.h trace/foreign_module.h $(BUILD)/cuda-home | need-cupti
	$(CC) $(RECORDER_CPPFLAGS) $(ALL_CFLAGS) -fPIC -fvisibility=hidden -shared $(LDFLAGS) -o $@ $(RECORDER_SOURCES) \
	    -L$(CUPTI_LIBDIR) -lcupti -Wl,-rpath,$(CUPTI_LIBDIR),--enable-new-dtags,-z,nodelete,--exclude-libs,ALL -lsupc++

# It exports CUPTI's functions, so the recorder that it loads calls those instead of the real ones. Like the
# CUDA runtime that programs link in, its stand-in has no source lines.
$(CUPTI_STANDIN): $(CUPTI_STANDIN_SOURCES) $(wildcard tests/recorder/*.h) $(BUILD)/cuda-home | need-cupti
	@mkdir -p $(@D)
	$(CC) $(RECORDER_CPPFLAGS) $(ALL_CFLAGS) -g0 -c -o $@.o tests/recorder/cupti_standin.c
	$(CC) $(RECORDER_CPPFLAGS) $(ALL_CFLAGS) -g -rdynamic -o $@ $@.o $(filter-out %/cupti_standin.c,$(CUPTI_STANDIN_SOURCES)) -ldl

test-recorder: $(PROGRAM) $(RECORDER) $(CUPTI_STANDIN) ## test the recorder against a stand-in for CUPTI (no GPU)
	@$(call python_tests,tests/recorder)

tidy-recorder: need-cupti
	@$(MAKE) --no-print-directory tidy FILES='$(RECORDER_SOURCES) $(CUPTI_STANDIN_SOURCES)' \
	    CPPFLAGS='-isystem $(CUPTI_INCLUDE) -isystem $(CUDA_INCLUDE)'

$(BUILD)/gpu-workload: tests/gpu/workload.cu $(BUILD)/cuda-home | need-nvcc
	$(NVCC) -O2 -arch=$(CUDA_ARCH) -Wno-deprecated-gpu-targets -o $@ $< $(CUDA_LIBDIR:%=-L%)

$(BUILD)/gpu-sites-%: tests/gpu/sites.cu $(BUILD)/cuda-home | need-nvcc
	$(NVCC) -g -$* -arch=$(CUDA_ARCH) -Wno-deprecated-gpu-targets -o $@ $(abspath $<) $(CUDA_LIBDIR:%=-L%)

test-gpu: $(PROGRAM) $(RECORDER) $(addprefix $(BUILD)/gpu-,workload sites-O0 sites-O2) ## record real programs on this machine's GPU (no managed memory)
	@$(call python_tests,tests/gpu)
