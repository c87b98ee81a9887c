FROM python:3.11-slim

ENV ENTROPICK_DATA_DIR=/data \
    HF_HOME=/data/huggingface \
    ORT_DISABLE_TELEMETRY=1 \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1

# The CPU build, in a layer of its own. The default one brings gigabytes of CUDA libraries.
RUN pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu

COPY pyproject.toml setup.py README.md /src/
COPY entropick /src/entropick
COPY api /src/api
COPY services /src/services
COPY workers /src/workers
RUN pip install "/src[parquet]" \
    && useradd --create-home --uid 10001 entropick \
    && install -d -o entropick -g entropick /data

USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["entropick", "serve", "--host", "0.0.0.0"]
