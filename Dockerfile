FROM python:3.11-slim

# mtreview/launcher/local_site.py says why malloc is set.
ENV PYTHONUNBUFFERED=1 MTREVIEW_DATA=/data MALLOC_ARENA_MAX=1 MALLOC_MMAP_THRESHOLD_=4194304 MALLOC_TRIM_THRESHOLD_=8388608

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
# NEURAL=cpu or NEURAL=gpu adds what neural models need.
ARG NEURAL=""
RUN case "$NEURAL" in \
      "") ;; \
      cpu) pip install --no-cache-dir torch --index-url https://download.pytorch.org/whl/cpu ;; \
      gpu) pip install --no-cache-dir torch ;; \
      *) echo "NEURAL is cpu, gpu or empty" >&2; exit 1 ;; \
    esac
COPY . /src
# The id is fixed so that machines can share the data folder. A new volume takes its folder's owner.
RUN pip install --no-cache-dir "/src${NEURAL:+[neural]}" \
    && useradd --create-home --uid 10001 mtreview \
    && install -d -o mtreview -g mtreview -m 700 /data /backups /home/mtreview/.cache

USER mtreview
WORKDIR /home/mtreview
VOLUME /data
EXPOSE 8000
CMD ["mtreview", "serve", "--host", "0.0.0.0"]
