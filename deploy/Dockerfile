FROM python:3.14-slim
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && rm -rf /src \
    && useradd --create-home topicmarket
USER topicmarket
ENV TOPICMARKET_DATA=/home/topicmarket/data TOPICMARKET_LOG_FORMAT=json
EXPOSE 8000
ENTRYPOINT ["topicmarket"]
CMD ["web", "--host", "0.0.0.0"]
