/* Devices and backends, as requests name them and as replies show them. */
#ifndef API_DEVICES_H
#define API_DEVICES_H

#include "api/request.h"

/* The field "device". NULL is the host. */
bool field_device(api_request *request, const json_t *object, tl_device **device);

/* Lets the field "backend" say who makes the transaction's copies between arrays on the host. */
bool devices_choose_backend(api_request *request, const json_t *object);

/* Fails if the field "device" is not where the array is. */
bool devices_require_home(api_request *request, const json_t *object, const store_array *array);

void devices_count_copy(api *service, tl_device *maker, size_t bytes);
void devices_take_census(api *service, api_census *census);

void write_backends(text *out, const api *service);

#endif
