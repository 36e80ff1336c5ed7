TESTS += tests/interop/run.sh
EXTRA_DIST += \
	tests/interop/algebra.py \
	tests/interop/bodies.py \
	tests/interop/cases.json \
	tests/interop/chance.py \
	tests/interop/conftest.py \
	tests/interop/elements.py \
	tests/interop/model.py \
	tests/interop/pytest.ini \
	tests/interop/requirements.txt \
	tests/interop/ruff.toml \
	tests/interop/run.sh \
	tests/interop/service.py \
	tests/interop/test_access.py \
	tests/interop/test_append.py \
	tests/interop/test_batches.py \
	tests/interop/test_cases.py \
	tests/interop/test_chains.py \
	tests/interop/test_docs.py \
	tests/interop/test_draw.py \
	tests/interop/test_explorer.py \
	tests/interop/test_expressions.py \
	tests/interop/test_json.py \
	tests/interop/test_kernels.py \
	tests/interop/test_layouts.py \
	tests/interop/test_monitoring.py \
	tests/interop/test_npy.py \
	tests/interop/test_png.py \
	tests/interop/test_rearrange.py \
	tests/interop/test_roles.py \
	tests/interop/test_safetensors.py \
	tests/interop/test_search.py \
	tests/interop/test_symbolic.py \
	tests/interop/test_verify.py \
	tests/interop/views.py
