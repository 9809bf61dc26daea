/* What the recorder uses of the standard ABI, which MPI 5.0 fixes for every implementation. With
 * this in place of an MPI's own header, that recorder builds where no such MPI is installed.
 *
 * The calls of mpi-calls.txt are declared from that table. Anything else that the recorder comes to
 * use takes one line here: a #define for a constant, or a prototype. tests/record/test_abi.py
 * compares each with a real MPI's. */
#pragma once

#include <stdint.h>

#define MPI_VERSION 5
#define MPI_SUBVERSION 0
#define MPI_ABI_VERSION 1

typedef intptr_t MPI_Aint;
typedef int64_t MPI_Count;
typedef int64_t MPI_Offset;

typedef struct MPI_ABI_Comm *MPI_Comm;
typedef struct MPI_ABI_Datatype *MPI_Datatype;
typedef struct MPI_ABI_Errhandler *MPI_Errhandler;
typedef struct MPI_ABI_File *MPI_File;
typedef struct MPI_ABI_Group *MPI_Group;
typedef struct MPI_ABI_Info *MPI_Info;
typedef struct MPI_ABI_Message *MPI_Message;
typedef struct MPI_ABI_Op *MPI_Op;
typedef struct MPI_ABI_Request *MPI_Request;
typedef struct MPI_ABI_Session *MPI_Session;
typedef struct MPI_ABI_Win *MPI_Win;
typedef struct MPI_T_pvar_handle_t *MPI_T_pvar_handle;
typedef struct MPI_T_pvar_session_t *MPI_T_pvar_session;

typedef struct
{
  int MPI_SOURCE;
  int MPI_TAG;
  int MPI_ERROR;
  int reserved[5];
} MPI_Status;

typedef void MPI_Comm_errhandler_function (MPI_Comm *comm, int *code, ...);
typedef void MPI_File_errhandler_function (MPI_File *file, int *code, ...);
typedef void MPI_Session_errhandler_function (MPI_Session *session, int *code, ...);
typedef void MPI_Win_errhandler_function (MPI_Win *win, int *code, ...);
typedef int MPI_Comm_copy_attr_function (MPI_Comm comm, int key, void *data, void *value,
                                         void *copy, int *is_copied);
typedef int MPI_Comm_delete_attr_function (MPI_Comm comm, int key, void *value, void *data);
typedef int MPI_Grequest_cancel_function (void *data, int is_complete);
typedef int MPI_Grequest_free_function (void *data);
typedef int MPI_Grequest_query_function (void *data, MPI_Status *status);

/* A predefined handle is a small number. */
#define MPI_COMM_NULL ((MPI_Comm) 0x100)
#define MPI_COMM_WORLD ((MPI_Comm) 0x101)
#define MPI_COMM_SELF ((MPI_Comm) 0x102)
#define MPI_GROUP_NULL ((MPI_Group) 0x108)
#define MPI_GROUP_EMPTY ((MPI_Group) 0x109)
#define MPI_WIN_NULL ((MPI_Win) 0x110)
#define MPI_FILE_NULL ((MPI_File) 0x118)
#define MPI_SESSION_NULL ((MPI_Session) 0x120)
#define MPI_MESSAGE_NULL ((MPI_Message) 0x128)
#define MPI_MESSAGE_NO_PROC ((MPI_Message) 0x129)
#define MPI_INFO_NULL ((MPI_Info) 0x130)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler) 0x140)
#define MPI_ERRORS_ARE_FATAL ((MPI_Errhandler) 0x141)
#define MPI_ERRORS_ABORT ((MPI_Errhandler) 0x142)
#define MPI_ERRORS_RETURN ((MPI_Errhandler) 0x143)
#define MPI_REQUEST_NULL ((MPI_Request) 0x180)

#define MPI_OP_NULL ((MPI_Op) 0x20)
#define MPI_SUM ((MPI_Op) 0x21)
#define MPI_MIN ((MPI_Op) 0x22)
#define MPI_MAX ((MPI_Op) 0x23)
#define MPI_PROD ((MPI_Op) 0x24)
#define MPI_BAND ((MPI_Op) 0x28)
#define MPI_BOR ((MPI_Op) 0x29)
#define MPI_BXOR ((MPI_Op) 0x2a)
#define MPI_LAND ((MPI_Op) 0x30)
#define MPI_LOR ((MPI_Op) 0x31)
#define MPI_LXOR ((MPI_Op) 0x32)
#define MPI_MINLOC ((MPI_Op) 0x38)
#define MPI_MAXLOC ((MPI_Op) 0x39)

#define MPI_2DOUBLE_PRECISION ((MPI_Datatype) 0x231)
#define MPI_2INT ((MPI_Datatype) 0x22b)
#define MPI_2INTEGER ((MPI_Datatype) 0x232)
#define MPI_2REAL ((MPI_Datatype) 0x230)
#define MPI_AINT ((MPI_Datatype) 0x201)
#define MPI_BYTE ((MPI_Datatype) 0x247)
#define MPI_CHAR ((MPI_Datatype) 0x243)
#define MPI_COMPLEX ((MPI_Datatype) 0x21b)
#define MPI_COUNT ((MPI_Datatype) 0x202)
#define MPI_CXX_BOOL ((MPI_Datatype) 0x239)
#define MPI_CXX_DOUBLE_COMPLEX ((MPI_Datatype) 0x217)
#define MPI_CXX_FLOAT_COMPLEX ((MPI_Datatype) 0x213)
#define MPI_C_BOOL ((MPI_Datatype) 0x238)
#define MPI_C_DOUBLE_COMPLEX ((MPI_Datatype) 0x216)
#define MPI_C_FLOAT_COMPLEX ((MPI_Datatype) 0x212)
#define MPI_DATATYPE_NULL ((MPI_Datatype) 0x200)
#define MPI_DOUBLE ((MPI_Datatype) 0x214)
#define MPI_DOUBLE_COMPLEX ((MPI_Datatype) 0x21d)
#define MPI_DOUBLE_INT ((MPI_Datatype) 0x229)
#define MPI_DOUBLE_PRECISION ((MPI_Datatype) 0x21c)
#define MPI_FLOAT ((MPI_Datatype) 0x210)
#define MPI_FLOAT_INT ((MPI_Datatype) 0x228)
#define MPI_INT16_T ((MPI_Datatype) 0x248)
#define MPI_INT32_T ((MPI_Datatype) 0x250)
#define MPI_INT64_T ((MPI_Datatype) 0x258)
#define MPI_INT8_T ((MPI_Datatype) 0x240)
#define MPI_INT ((MPI_Datatype) 0x209)
#define MPI_INTEGER4 ((MPI_Datatype) 0x2d1)
#define MPI_INTEGER8 ((MPI_Datatype) 0x2d9)
#define MPI_INTEGER ((MPI_Datatype) 0x219)
#define MPI_LOGICAL ((MPI_Datatype) 0x218)
#define MPI_LONG ((MPI_Datatype) 0x20a)
#define MPI_LONG_DOUBLE ((MPI_Datatype) 0x220)
#define MPI_LONG_DOUBLE_INT ((MPI_Datatype) 0x22d)
#define MPI_LONG_INT ((MPI_Datatype) 0x22a)
#define MPI_LONG_LONG ((MPI_Datatype) 0x20b)
#define MPI_OFFSET ((MPI_Datatype) 0x203)
#define MPI_PACKED ((MPI_Datatype) 0x207)
#define MPI_REAL4 ((MPI_Datatype) 0x2d2)
#define MPI_REAL8 ((MPI_Datatype) 0x2da)
#define MPI_REAL ((MPI_Datatype) 0x21a)
#define MPI_SHORT ((MPI_Datatype) 0x208)
#define MPI_SHORT_INT ((MPI_Datatype) 0x22c)
#define MPI_SIGNED_CHAR ((MPI_Datatype) 0x244)
#define MPI_UINT16_T ((MPI_Datatype) 0x249)
#define MPI_UINT32_T ((MPI_Datatype) 0x251)
#define MPI_UINT64_T ((MPI_Datatype) 0x259)
#define MPI_UINT8_T ((MPI_Datatype) 0x241)
#define MPI_UNSIGNED ((MPI_Datatype) 0x20d)
#define MPI_UNSIGNED_CHAR ((MPI_Datatype) 0x245)
#define MPI_UNSIGNED_LONG ((MPI_Datatype) 0x20e)
#define MPI_UNSIGNED_LONG_LONG ((MPI_Datatype) 0x20f)
#define MPI_UNSIGNED_SHORT ((MPI_Datatype) 0x20c)

#define MPI_BOTTOM ((void *) 0)
#define MPI_IN_PLACE ((void *) 1)
#define MPI_BUFFER_AUTOMATIC ((void *) 2)
#define MPI_STATUS_IGNORE ((MPI_Status *) 0)
#define MPI_STATUSES_IGNORE ((MPI_Status *) 0)
#define MPI_COMM_NULL_COPY_FN ((MPI_Comm_copy_attr_function *) 0)
#define MPI_T_PVAR_HANDLE_NULL ((MPI_T_pvar_handle) 0)

#define MPI_ANY_SOURCE (-1)
#define MPI_ANY_TAG (-2)
#define MPI_PROC_NULL (-3)
#define MPI_ROOT (-4)
#define MPI_UNDEFINED (-32766)

#define MPI_THREAD_SINGLE 0
#define MPI_THREAD_FUNNELED 1024
#define MPI_THREAD_SERIALIZED 2048
#define MPI_THREAD_MULTIPLE 4096

#define MPI_CART 211
#define MPI_GRAPH 212
#define MPI_DIST_GRAPH 213
#define MPI_MAX_LIBRARY_VERSION_STRING 8192
#define MPI_TAG_UB 501
#define MPI_T_PVAR_CLASS_SIZE 3

#define MPI_SUCCESS 0
#define MPI_ERR_ACCESS 20
#define MPI_ERR_AMODE 21
#define MPI_ERR_ARG 13
#define MPI_ERR_ASSERT 22
#define MPI_ERR_BAD_FILE 23
#define MPI_ERR_BASE 24
#define MPI_ERR_BUFFER 1
#define MPI_ERR_COMM 5
#define MPI_ERR_CONVERSION 25
#define MPI_ERR_COUNT 2
#define MPI_ERR_DIMS 12
#define MPI_ERR_DISP 26
#define MPI_ERR_DUP_DATAREP 27
#define MPI_ERR_ERRHANDLER 61
#define MPI_ERR_FILE 30
#define MPI_ERR_FILE_EXISTS 28
#define MPI_ERR_FILE_IN_USE 29
#define MPI_ERR_GROUP 9
#define MPI_ERR_INFO 34
#define MPI_ERR_INFO_KEY 31
#define MPI_ERR_INFO_NOKEY 32
#define MPI_ERR_INFO_VALUE 33
#define MPI_ERR_INTERN 17
#define MPI_ERR_IN_STATUS 19
#define MPI_ERR_IO 35
#define MPI_ERR_KEYVAL 36
#define MPI_ERR_LOCKTYPE 37
#define MPI_ERR_NAME 38
#define MPI_ERR_NOT_SAME 40
#define MPI_ERR_NO_MEM 39
#define MPI_ERR_NO_SPACE 41
#define MPI_ERR_NO_SUCH_FILE 42
#define MPI_ERR_OP 10
#define MPI_ERR_OTHER 16
#define MPI_ERR_PENDING 18
#define MPI_ERR_PORT 43
#define MPI_ERR_PROC_ABORTED 58
#define MPI_ERR_QUOTA 44
#define MPI_ERR_RANK 6
#define MPI_ERR_READ_ONLY 45
#define MPI_ERR_REQUEST 7
#define MPI_ERR_RMA_ATTACH 46
#define MPI_ERR_RMA_CONFLICT 47
#define MPI_ERR_RMA_FLAVOR 57
#define MPI_ERR_RMA_RANGE 48
#define MPI_ERR_RMA_SHARED 49
#define MPI_ERR_RMA_SYNC 50
#define MPI_ERR_ROOT 8
#define MPI_ERR_SERVICE 51
#define MPI_ERR_SESSION 60
#define MPI_ERR_SIZE 52
#define MPI_ERR_SPAWN 53
#define MPI_ERR_TAG 4
#define MPI_ERR_TOPOLOGY 11
#define MPI_ERR_TRUNCATE 15
#define MPI_ERR_TYPE 3
#define MPI_ERR_UNKNOWN 14
#define MPI_ERR_UNSUPPORTED_DATAREP 54
#define MPI_ERR_UNSUPPORTED_OPERATION 55
#define MPI_ERR_VALUE_TOO_LARGE 59
#define MPI_ERR_WIN 56

#include "clew-abi-calls.h"

int PMPI_Cart_shift (MPI_Comm comm, int direction, int distance, int *source, int *dest);
int PMPI_Cartdim_get (MPI_Comm comm, int *ndims);
int PMPI_Comm_create_keyval (MPI_Comm_copy_attr_function *copy,
                             MPI_Comm_delete_attr_function *remove, int *key, void *data);
int PMPI_Comm_free_keyval (int *key);
int PMPI_Comm_get_attr (MPI_Comm comm, int key, void *value, int *is_found);
int PMPI_Comm_get_parent (MPI_Comm *parent);
int PMPI_Comm_group (MPI_Comm comm, MPI_Group *group);
int PMPI_Comm_rank (MPI_Comm comm, int *rank);
int PMPI_Comm_remote_group (MPI_Comm comm, MPI_Group *group);
int PMPI_Comm_remote_size (MPI_Comm comm, int *size);
int PMPI_Comm_set_attr (MPI_Comm comm, int key, void *value);
int PMPI_Comm_size (MPI_Comm comm, int *size);
int PMPI_Comm_test_inter (MPI_Comm comm, int *is_inter);
int PMPI_Dist_graph_neighbors (MPI_Comm comm, int n_sources, int *sources, int *source_weights,
                               int n_dests, int *dests, int *dest_weights);
int PMPI_Dist_graph_neighbors_count (MPI_Comm comm, int *n_sources, int *n_dests, int *is_weighted);
int PMPI_Errhandler_free (MPI_Errhandler *handler);
int PMPI_Error_class (int code, int *class);
int PMPI_Get_count (const MPI_Status *status, MPI_Datatype type, int *count);
int PMPI_Get_elements_x (const MPI_Status *status, MPI_Datatype type, MPI_Count *count);
int PMPI_Get_library_version (char *text, int *length);
int PMPI_Graph_neighbors (MPI_Comm comm, int rank, int n_neighbours, int *neighbours);
int PMPI_Graph_neighbors_count (MPI_Comm comm, int rank, int *n_neighbours);
int PMPI_Grequest_complete (MPI_Request request);
int PMPI_Grequest_start (MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                         MPI_Grequest_cancel_function *cancel, void *data, MPI_Request *request);
int PMPI_Group_free (MPI_Group *group);
int PMPI_Group_from_session_pset (MPI_Session session, const char *set, MPI_Group *group);
int PMPI_Group_rank (MPI_Group group, int *rank);
int PMPI_Group_size (MPI_Group group, int *size);
int PMPI_Group_translate_ranks (MPI_Group from, int n_ranks, const int *ranks, MPI_Group to,
                                int *translated);
int PMPI_Initialized (int *is_initialized);
int PMPI_Pack_c (const void *buffer, MPI_Count count, MPI_Datatype type, void *packed,
                 MPI_Count size, MPI_Count *position, MPI_Comm comm);
int PMPI_Pack_size_c (MPI_Count count, MPI_Datatype type, MPI_Comm comm, MPI_Count *size);
int PMPI_Query_thread (int *level);
int PMPI_Reduce_local (const void *operand, void *result, int count, MPI_Datatype type, MPI_Op op);
int PMPI_Reduce_local_c (const void *operand, void *result, MPI_Count count, MPI_Datatype type,
                         MPI_Op op);
int PMPI_Status_set_cancelled (MPI_Status *status, int is_cancelled);
int PMPI_Status_set_elements (MPI_Status *status, MPI_Datatype type, int count);
int PMPI_T_finalize (void);
int PMPI_T_init_thread (int required, int *provided);
int PMPI_T_pvar_get_index (const char *name, int class, int *variable);
int PMPI_T_pvar_handle_alloc (MPI_T_pvar_session session, int variable, void *object,
                              MPI_T_pvar_handle *handle, int *count);
int PMPI_T_pvar_handle_free (MPI_T_pvar_session session, MPI_T_pvar_handle *handle);
int PMPI_T_pvar_read (MPI_T_pvar_session session, MPI_T_pvar_handle handle, void *values);
int PMPI_T_pvar_session_create (MPI_T_pvar_session *session);
int PMPI_T_pvar_session_free (MPI_T_pvar_session *session);
int PMPI_Test_cancelled (const MPI_Status *status, int *is_cancelled);
int PMPI_Topo_test (MPI_Comm comm, int *topology);
int PMPI_Type_commit (MPI_Datatype *type);
int PMPI_Type_contiguous (int count, MPI_Datatype type, MPI_Datatype *newtype);
int PMPI_Type_create_struct (int count, const int *lengths, const MPI_Aint *offsets,
                             const MPI_Datatype *types, MPI_Datatype *newtype);
int PMPI_Type_get_extent (MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent);
int PMPI_Type_get_true_extent (MPI_Datatype type, MPI_Aint *lower, MPI_Aint *extent);
int PMPI_Type_size_x (MPI_Datatype type, MPI_Count *size);
double PMPI_Wtime (void);
