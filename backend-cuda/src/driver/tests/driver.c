// A stand-in for libcuda that runs no kernel, and takes each liberty that NVIDIA's documents allow a driver.
// Its device is an sm_75, whose memory is the host's.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PRIMARY ((void*)0x100)
#define OWN_POOL ((void*)0x200)
#define CAPACITY ((size_t)3 << 29)

static __thread void* current;
static const char* failing = "";
static int failure, failures_left;
static size_t reserved, used;

// The next `times` calls of `name` return `code`.
void mock_fail(const char* name, int code, int times) { failing = name, failure = code, failures_left = times; }
size_t mock_reserved(void) { return reserved; }

#define MAY_FAIL if (strcmp(failing, __func__) == 0 && failures_left-- > 0) return failure
#define IN_CONTEXT MAY_FAIL; if (current != PRIMARY) return 201
#define SUCCEEDS(name) int name() { IN_CONTEXT; return 0; }
#define MAKES(name) int name(void** made) { IN_CONTEXT; *made = (void*)8; return 0; }

int cuInit() { MAY_FAIL; return 0; }
int cuDriverGetVersion(int* version) { *version = 13000; return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGet(int* device) { *device = 0; return 0; }
int cuDeviceGetName(char* name) { strcpy(name, "mock"); return 0; }
int cuDeviceTotalMem_v2(size_t* bytes) { *bytes = CAPACITY; return 0; }

int cuDeviceGetAttribute(int* value, int attribute) {
    MAY_FAIL;
    static const int values[] = {[16] = 40, [39] = 1024, [75] = 7, [76] = 5, [97] = 65536, [106] = 16, [115] = 1};
    *value = values[attribute];
    return 0;
}

int cuDevicePrimaryCtxRetain(void** context) { MAY_FAIL; *context = PRIMARY; return 0; }
int cuCtxGetCurrent(void** context) { MAY_FAIL; *context = current; return 0; }
int cuCtxSetCurrent(void* context) { MAY_FAIL; current = context; return 0; }

// A copy reads its source only when something waits for it. Its event is its number.
static struct { void* to; const void* from; size_t bytes; } copies[1 << 16];
static size_t queued, done;

static int run_until(size_t end) {
    for (; done < end; ++done) memcpy(copies[done].to, copies[done].from, copies[done].bytes);
    return 0;
}

int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes) {
    IN_CONTEXT;
    copies[queued].to = to, copies[queued].from = from, copies[queued++].bytes = bytes;
    return 0;
}

int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes) { IN_CONTEXT; return cuMemcpyHtoDAsync_v2(to, from, bytes); }
int cuEventCreate(size_t** event) { IN_CONTEXT; *event = calloc(1, sizeof(size_t)); return 0; }
int cuEventRecord(size_t* event) { IN_CONTEXT; *event = queued; return 0; }
int cuEventSynchronize(size_t* event) { IN_CONTEXT; return run_until(*event); }
int cuStreamSynchronize() { IN_CONTEXT; return run_until(queued); }
int cuCtxSynchronize() { IN_CONTEXT; return run_until(queued); }

int cuMemHostAlloc(void** host, size_t bytes) { IN_CONTEXT; *host = malloc(bytes); return 0; }
int cuMemHostGetDevicePointer_v2(void** device, void* host) { IN_CONTEXT; *device = host; return 0; }
int cuMemGetInfo_v2(size_t* free, size_t* total) { IN_CONTEXT; *free = CAPACITY - reserved, *total = CAPACITY; return 0; }
int cuMemPoolCreate(void** pool) { IN_CONTEXT; *pool = OWN_POOL, reserved = used = 0; return 0; }
int cuMemPoolSetAttribute(void* pool) { IN_CONTEXT; return pool != OWN_POOL; }
int cuMemPoolGetAttribute(void* pool, int attribute, uint64_t* value) { IN_CONTEXT; *value = reserved; return 0; }
int cuMemPoolTrimTo(void* pool) { IN_CONTEXT; reserved = used; return pool != OWN_POOL; }

// An allocation follows its size. A request that is refused leaves all memory reserved.
int cuMemAllocFromPoolAsync(size_t** address, size_t bytes, void* pool) {
    IN_CONTEXT;
    if (bytes > CAPACITY - used) return reserved = CAPACITY, 2;
    used += bytes;
    if (reserved < used) reserved = used;
    *address = (size_t*)malloc(sizeof(size_t) + bytes) + 1;
    (*address)[-1] = bytes;
    return pool != OWN_POOL;
}

int cuMemFreeAsync(size_t* address) { IN_CONTEXT; used -= address[-1]; return 0; }
int cuFuncGetAttribute(int* value) { IN_CONTEXT; *value = 0; return 0; }

MAKES(cuStreamCreate) MAKES(cuModuleLoadData) MAKES(cuModuleGetFunction)
MAKES(cuGraphCreate) MAKES(cuGraphAddKernelNode) MAKES(cuGraphInstantiateWithFlags)
SUCCEEDS(cuFuncSetAttribute) SUCCEEDS(cuLaunchKernelEx) SUCCEEDS(cuStreamWaitEvent) SUCCEEDS(cuMemsetD8Async)
SUCCEEDS(cuMemcpyDtoDAsync_v2) SUCCEEDS(cuGraphDestroy) SUCCEEDS(cuGraphLaunch) SUCCEEDS(cuGraphExecDestroy)
SUCCEEDS(cuGraphExecKernelNodeSetParams)
